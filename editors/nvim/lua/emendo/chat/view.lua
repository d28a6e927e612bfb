--- The chat's two windows: the transcript, and the prompt below it.
local api = vim.api
local layout = require('emendo.chat.layout')
local sync = require('emendo.sync')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')

local M = {}

local PROMPT_HEIGHT = 4

local namespace = api.nvim_create_namespace('emendo.prompt')
local group = api.nvim_create_augroup('emendo.view', {})
local buffers = { transcript = -1, prompt = -1 }
--- Each window's bar and hints.
---@type table<string, { top: string, hints: string }>
local bars = {}
local prompt_height = PROMPT_HEIGHT
local last_code_window = -1

local window_options = {
  breakindent = true,
  breakindentopt = 'list:-1',
  colorcolumn = '',
  concealcursor = 'nc',
  conceallevel = 2,
  cursorline = false,
  fillchars = 'eob: ,fold: ',
  foldcolumn = '0',
  -- Folding by expression is recomputed for every appended line.
  foldmethod = 'manual',
  foldenable = true,
  foldlevel = 0,
  foldminlines = 1,
  foldtext = "v:lua.require'emendo.chat.transcript'.fold_text()",
  diff = false,
  scrollbind = false,
  cursorbind = false,
  winhighlight = 'Folded:EmendoMuted,NormalFloat:Normal,FloatBorder:EmendoMuted,FloatFooter:EmendoMuted',
  -- Neovim breaks lines only at spaces and ASCII punctuation, which leaves Chinese ragged.
  linebreak = not require('emendo.locale').is_chinese(),
  list = false,
  number = false,
  relativenumber = false,
  scrolloff = 0,
  signcolumn = 'no',
  spell = false,
  statuscolumn = ' ',
  winfixbuf = true,
  winfixwidth = true,
  wrap = true,
}

api.nvim_create_autocmd('WinLeave', {
  group = group,
  callback = function(event)
    if sync.is_file(event.buf) then
      last_code_window = api.nvim_get_current_win()
    end
  end,
})

---@param name string
---@return integer?
local function window(name)
  local win = api.nvim_buf_is_loaded(buffers[name]) and vim.fn.bufwinid(buffers[name]) or -1
  return win ~= -1 and win or nil
end

---@param win integer
---@return boolean
local function is_float(win)
  return api.nvim_win_get_config(win).relative ~= ''
end

---@return string
function M.draft()
  local is_loaded = api.nvim_buf_is_loaded(buffers.prompt)
  return is_loaded and table.concat(api.nvim_buf_get_lines(buffers.prompt, 0, -1, true), '\n') or ''
end

local function place_floats()
  for name in pairs(buffers) do
    local win = window(name)
    if win and is_float(win) and layout.floats() then
      api.nvim_win_set_config(win, layout.place(name, prompt_height))
    end
  end
end

api.nvim_create_autocmd('VimResized', { group = group, callback = place_floats })

--- Enter sends all of the draft, so none should be out of sight.
local function fit_prompt()
  local win = window('prompt')
  local rows = win and api.nvim_win_text_height(win, {}).all + 1 or prompt_height
  local wanted = math.max(PROMPT_HEIGHT, math.min(rows, math.floor(vim.o.lines / 3)))
  if win and wanted ~= prompt_height then
    prompt_height = wanted
    api.nvim_win_set_height(win, wanted)
    place_floats()
    api.nvim_win_call(win, function()
      vim.fn.winrestview({ topline = 1 })
    end)
  end
end

local function draw_draft()
  fit_prompt()
  api.nvim_buf_clear_namespace(buffers.prompt, namespace, 0, -1)
  if M.draft() == '' then
    local placeholder = { { tr('Ask, or describe a change', '提问，或描述要做的修改'), 'EmendoMuted' } }
    api.nvim_buf_set_extmark(buffers.prompt, namespace, 0, 0, { virt_text = placeholder, virt_text_pos = 'overlay' })
  end
end

---@param name string
---@return integer
local function buffer(name)
  if api.nvim_buf_is_loaded(buffers[name]) then
    return buffers[name]
  elseif api.nvim_buf_is_valid(buffers[name]) then
    api.nvim_buf_delete(buffers[name], { force = true })
  end
  local buf = api.nvim_create_buf(false, true)
  buffers[name] = buf
  api.nvim_buf_set_name(buf, 'emendo://' .. name)
  require('emendo.chat.keys')[name](buf)
  if name == 'transcript' then
    vim.bo[buf].undolevels = -1
    -- Wrapped lines hang under their prefix or list marker.
    vim.bo[buf].formatlistpat =
      [[^\s*\([▌│┃┆●·✗⊘○◐◆▾✓*-]\|\d\+\.\) \(\[\d\+\] \|[›→] \)\?]]
    transcript.attach(buf)
  else
    require('emendo.chat.complete').attach(buf)
    draw_draft()
    api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, { group = group, buffer = buf, callback = draw_draft })
  end
  return buf
end

--- The two windows close together.
local function on_closed()
  if not (window('transcript') and window('prompt')) then
    M.close()
    require('emendo.chat').set_context(nil)
  end
end

--- As many whole hints as fit.
---@param hints string
---@param columns integer
---@return string
local function fitted(hints, columns)
  while vim.fn.strwidth(hints) > columns and hints:find(' · ') do
    hints = hints:match('^(.*) · ')
  end
  return text.clipped(hints, columns)
end

---@param name string
local function draw_bar(name)
  local bar = bars[name]
  for _, win in ipairs(vim.fn.win_findbuf(buffers[name])) do
    local hints = fitted(bar.hints, math.max(api.nvim_win_get_width(win) - 2, 1))
    vim.wo[win][0].winbar = bar.top
    if is_float(win) then
      api.nvim_win_set_config(win, { footer = (' %s '):format(hints) })
    else
      vim.wo[win][0].statusline = ' ' .. hints:gsub('%%', '%%%%')
    end
  end
end

api.nvim_create_autocmd('WinResized', {
  group = group,
  callback = function()
    vim.tbl_map(draw_bar, vim.tbl_keys(bars))
  end,
})

---@param name 'transcript'|'prompt'
---@return integer
local function open_window(name)
  local win = api.nvim_open_win(buffer(name), false, layout.place(name, prompt_height, window('transcript')))
  for option, value in pairs(window_options) do
    vim.wo[win][0][option] = value
  end
  draw_bar(name)
  vim.wo[win][0].conceallevel = name == 'prompt' and 0 or window_options.conceallevel
  vim.wo[win].winfixheight = name == 'prompt'
  -- Last, so that the user's own FileType settings win.
  vim.bo[buffers[name]].filetype = 'emendo-' .. name
  api.nvim_create_autocmd(
    'WinClosed',
    { group = group, pattern = tostring(win), callback = vim.schedule_wrap(on_closed) }
  )
  return win
end

--- Shows the chat in this tab page. The focus stays where it is.
function M.open()
  require('emendo.chat.status').ask_for_buttons()
  if not M.is_open() then
    require('emendo.chat.status').draw()
  end
  local top = window('transcript') or open_window('transcript')
  if not window('prompt') then
    open_window('prompt')
    fit_prompt()
  end
  transcript.scroll_to_latest(top)
end

function M.close()
  for name in pairs(buffers) do
    local win = window(name)
    if win and not pcall(api.nvim_win_close, win, true) then
      -- The last window cannot close, so another takes its place.
      vim.cmd.new()
      api.nvim_win_close(win, true)
    end
  end
end

---@return boolean
function M.is_open()
  return window('transcript') ~= nil
end

--- The columns that the transcript has for text.
---@return integer
function M.width()
  local win = window('transcript')
  return (win and api.nvim_win_get_width(win) or layout.width()) - #window_options.statuscolumn
end

---@param name? string One of the two windows. By default, either.
---@return boolean
function M.has_focus(name)
  local buf = api.nvim_get_current_buf()
  return name and buf == buffers[name] or not name and (buf == buffers.transcript or buf == buffers.prompt)
end

function M.focus_transcript()
  vim.cmd.stopinsert()
  M.open()
  api.nvim_set_current_win(assert(window('transcript')))
end

--- Whether the transcript's last line is on the screen.
---@return boolean
function M.shows_end()
  local win = window('transcript')
  return win ~= nil and vim.fn.line('w$', win) == vim.fn.line('$', win)
end

function M.focus_prompt()
  M.open()
  api.nvim_set_current_win(assert(window('prompt')))
  api.nvim_win_set_cursor(0, { api.nvim_buf_line_count(0), 0 })
  vim.cmd.startinsert({ bang = true })
end

---@param draft string
function M.set_draft(draft)
  api.nvim_buf_set_lines(buffer('prompt'), 0, -1, true, vim.split(draft, '\n', { plain = true }))
  draw_draft()
end

--- Puts a message back in the prompt, above whatever has been typed since.
---@param message string
function M.give_back(message)
  local draft = M.draft()
  if draft == '' then
    M.set_draft(message)
    local win = window('prompt')
    if win then
      api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(buffers.prompt), vim.v.maxcol })
    end
  elseif draft ~= message then
    api.nvim_buf_set_lines(buffers.prompt, 0, 0, true, vim.split(message, '\n', { plain = true }))
  end
  fit_prompt()
end

--- Sets a window's bar, with the title and the warning on the left and the detail on the right, and its hints.
---@param name 'transcript'|'prompt'
---@param bar { title: string, warning: string, detail: string, hints: string }
function M.set_bar(name, bar)
  local top = vim.tbl_map(function(words)
    return (text.printable(words):gsub('%%', '%%%%'))
  end, bar)
  local drawn = {
    top = (' %s  %%#EmendoPermission#%s%%*%%=%%<%%#EmendoMuted#%s '):format(top.title, top.warning, top.detail),
    hints = text.printable(bar.hints),
  }
  if not vim.deep_equal(drawn, bars[name]) then
    bars[name] = drawn
    draw_bar(name)
  end
end

--- The window of the file that the user is working on.
---@return integer?
function M.code_window()
  local windows = api.nvim_tabpage_list_wins(0)
  for _, win in ipairs({ api.nvim_get_current_win(), last_code_window, unpack(windows) }) do
    if vim.list_contains(windows, win) and sync.is_file(api.nvim_win_get_buf(win)) then
      return win
    end
  end
end

--- The window whose cursor the review commands mean in the chat.
---@return integer?
function M.review_window()
  return M.code_window()
    or vim.iter(api.nvim_tabpage_list_wins(0)):find(function(win)
      return require('emendo.document').uri(api.nvim_win_get_buf(win)) ~= nil
    end)
end

--- Goes to a file in the code window. A floating chat, which would cover it, closes.
---@param uri string
---@param position lsp.Position?
---@param is_binary boolean?
function M.show_file(uri, position, is_binary)
  local document = require('emendo.document')
  local buf, win = vim.fn.bufadd(document.buffer_name(uri, is_binary)), M.code_window()
  vim.cmd.stopinsert()
  if M.has_focus() and is_float(0) then
    M.close()
  end
  -- With no file open, Neovim starts on an empty window.
  win = win
    or vim.iter(api.nvim_tabpage_list_wins(0)):find(function(other)
      return vim.bo[api.nvim_win_get_buf(other)].buftype == '' and not is_float(other)
    end)
  vim.bo[buf].buflisted = true
  if win and (not vim.wo[win].winfixbuf or api.nvim_win_get_buf(win) == buf) then
    api.nvim_set_current_win(win)
    vim.cmd("normal! m'")
    vim.cmd.buffer({ buf, mods = { hide = true, keepjumps = true } })
  else
    api.nvim_open_win(buf, true, { split = 'left', win = -1 })
    M.restore_options()
  end
  if position then
    local row = math.min(position.line + 1, vim.fn.line('$'))
    api.nvim_win_set_cursor(0, { row, vim.str_byteindex(vim.fn.getline(row), 'utf-16', position.character, false) })
    vim.cmd('normal! zv')
  end
end

--- Gives the user's own options to the current window, which may have been split from the chat.
function M.restore_options()
  for option in pairs(vim.tbl_extend('error', window_options, { winbar = '', statusline = '' })) do
    vim.cmd(('setlocal %s<'):format(option))
  end
end

return M
