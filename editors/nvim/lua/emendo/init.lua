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

--- A warning for a status line, such as that everything is allowed in this chat. Usually empty.
---@return string
function M.status()
  local chat = package.loaded['emendo.chat']
  return chat and chat.permission_status() or ''
end

return M
