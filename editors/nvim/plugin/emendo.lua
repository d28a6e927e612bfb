if vim.g.loaded_emendo then
  return
end
vim.g.loaded_emendo = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.api.nvim_echo({
    {
      require('emendo.locale').tr('Emendo needs Neovim 0.11 or later.', 'Emendo 需要 Neovim 0.11 或更高版本。'),
      'WarningMsg',
    },
  }, true, {})
  return
end

vim.api.nvim_create_user_command('Emendo', function(command)
  require('emendo.commands').run(command)
end, {
  desc = require('emendo.locale').tr('Chat, edit and review with Emendo', '用 Emendo 对话、修改和审阅'),
  nargs = '*',
  range = true,
  complete = function(_, line, column)
    return require('emendo.commands').complete(line:sub(1, column))
  end,
})

---@param mode string
---@param name string
---@param prefix string
local function plug(mode, name, prefix)
  local command = 'Emendo ' .. name:gsub('-', ' ')
  vim.keymap.set(mode, ('<Plug>(emendo-%s)'):format(name), prefix .. command .. '<CR>', { silent = true })
end

for name in ('chat edit apply keep undo'):gmatch('%S+') do
  plug('n', name, '<Cmd>')
  plug('x', name, ':')
end
for name in ('toggle new mode cancel answer permissions trust key next prev hunks rewind redo'):gmatch('%S+') do
  plug('n', name, '<Cmd>')
end
for name in ('sessions resume model think usage compact withdraw'):gmatch('%S+') do
  plug('n', name, '<Cmd>')
end
for name in ('keep-file keep-turn keep-all undo-file undo-turn undo-all'):gmatch('%S+') do
  plug('n', name, '<Cmd>')
end

local function autostart()
  vim.schedule(function()
    require('emendo.client').autostart()
  end)
end

-- A plugin manager may load this file after the first buffer.
if vim.v.vim_did_enter == 1 then
  autostart()
else
  vim.api.nvim_create_autocmd('VimEnter', { once = true, callback = autostart })
end
