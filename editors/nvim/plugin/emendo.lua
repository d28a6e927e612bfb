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
---@param keys string
local function plug(mode, name, keys)
  -- `vim.keymap` would be one more module to load at start-up.
  local options = { silent = true, noremap = true, expr = name == 'operator' }
  vim.api.nvim_set_keymap(mode, ('<Plug>(emendo-%s)'):format(name), keys, options)
end

local ranged = 'chat edit apply keep undo revise explain fix tests doc buttons '
local others = 'toggle new mode cancel answer permissions trust key next prev hunks diff rewind redo paste plan tasks '
  .. 'sessions resume model think usage compact withdraw keep-file keep-turn keep-all undo-file undo-turn undo-all '
  .. 'revise-file revise-all diff-all dictate speak'
for name in (ranged .. others):gmatch('%S+') do
  plug('n', name, ('<Cmd>Emendo %s<CR>'):format((name:gsub('-', ' '))))
end
for name in ranged:gmatch('%S+') do
  plug('x', name, (':Emendo %s<CR>'):format(name))
end
for mode in ('nx'):gmatch('.') do
  plug(mode, 'operator', "v:lua.require'emendo.inline'.operator()")
end
for mode in ('ox'):gmatch('.') do
  plug(mode, 'hunk', "<Cmd>lua require('emendo.review').select()<CR>")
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
