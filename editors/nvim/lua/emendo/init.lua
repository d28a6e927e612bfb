local M = {}

---@class emendo.Options
---@field cmd? string[] The server's command line.
---@field autostart? boolean Start the server with Neovim, and not at the first command.
---@field width? integer The chat's width in columns.

--- Optional: the same as setting `vim.g.emendo`.
---@param options? emendo.Options
function M.setup(options)
  vim.g.emendo = options
end

return M
