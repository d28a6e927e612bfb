--- The sign that the microphone or the speakers are in use. It floats, so that it shows with the chat hidden too.
local api = vim.api
local text = require('emendo.text')

local M = { on = {} }

--- Empty while both are off.
M.words = ''

---@type integer?
local win

local function draw()
  if win and api.nvim_win_is_valid(win) then
    pcall(api.nvim_win_close, win, true)
  end
  -- The command-line window lets no other be opened or closed.
  if M.words == '' or vim.fn.getcmdwintype() ~= '' then
    return
  end
  local buf, line = api.nvim_create_buf(false, true), (' ● %s '):format(text.printable(M.words))
  api.nvim_buf_set_lines(buf, 0, -1, true, { line })
  vim.bo[buf].bufhidden = 'wipe'
  win = api.nvim_open_win(buf, false, {
    relative = 'editor',
    anchor = 'NE',
    row = 0,
    col = vim.o.columns,
    width = vim.fn.strdisplaywidth(line),
    height = 1,
    style = 'minimal',
    border = 'none',
    focusable = false,
    noautocmd = true,
    zindex = 60,
  })
  vim.wo[win].winhighlight = 'NormalFloat:EmendoPermission'
end

api.nvim_create_autocmd({ 'TabEnter', 'VimResized', 'CmdwinLeave', 'WinClosed' }, {
  group = api.nvim_create_augroup('emendo.voice', {}),
  callback = vim.schedule_wrap(function(event)
    -- `:only` closes it too.
    if event.event ~= 'WinClosed' or not (win and api.nvim_win_is_valid(win)) then
      draw()
    end
  end),
})

---@param event { text: string }
function M.on.voice_updated(event)
  M.words = event.text
  draw()
  require('emendo.chat.status').announce()
end

function M.clear()
  M.on.voice_updated({ text = '' })
end

return M
