local M = {}

---@class emendo.Options
---@field cmd? string[] The server's command line.
---@field autostart? boolean Start the server with Neovim, and not at the first command.
---@field layout? 'right'|'left'|'below'|'float' Where the chat opens.
---@field animate? boolean Turn a spinner while Emendo works.
---@field completion? 'auto'|'native' With "auto", blink.cmp or nvim-cmp completes the prompt if it is installed.
---@field width? integer The chat's width in columns.
---@field language? string "en" or "zh". By default, Neovim's.

--- Optional: the same as setting `vim.g.emendo`.
---@param options? emendo.Options
function M.setup(options)
  vim.g.emendo = options
end

--- For a status line: what Emendo is doing and what the chat's bars show, as far as they are known.
---@param part? 'activity'|'voice'|'progress'|'warning'|'title'|'agent'|'model'|'usage'|'hunks' Only this one.
---@return string
function M.status(part)
  if part == 'hunks' then
    return vim.b.emendo_hunks and '±' .. vim.b.emendo_hunks or ''
  end
  local status = package.loaded['emendo.chat.status']
  return status and status.line(part) or ''
end

return M
