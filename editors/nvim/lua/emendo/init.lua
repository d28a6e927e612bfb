local M = {}

---@class emendo.Options
---@field cmd? string[] The server's command line.
---@field autostart? boolean Start the server with Neovim, and not at the first command.
---@field width? integer The chat's width in columns.
---@field language? string "en" or "zh". By default, Neovim's.

--- Optional: the same as setting `vim.g.emendo`.
---@param options? emendo.Options
function M.setup(options)
  vim.g.emendo = options
end

--- For a status line: the chat's warning, title, model and usage, as far as they are known.
---@param part? 'warning'|'title'|'model'|'usage' Only this one.
---@return string
function M.status(part)
  local status = package.loaded['emendo.chat.status']
  return status and status.line(part) or ''
end

return M
