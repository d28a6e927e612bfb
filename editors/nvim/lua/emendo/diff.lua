--- Shows hunks as a diff, in a tab page of its own.
local api = vim.api
local client = require('emendo.client')
local hunks = require('emendo.hunks')
local sides = require('emendo.sides')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

--- For each side of a side-by-side diff: the buffer that it is of, and where its hunks are.
---@type table<integer, { source: integer, side: emendo.Side, hunks: emendo.Drawn[] }>
M.sides = {}

---@param buf integer
---@param lines string[]
local function fill(buf, lines)
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].modifiable = false
end

local function close()
  if not pcall(api.nvim_command, 'tabclose') then
    vim.cmd('silent only | enew')
  end
end

---@param name string
---@return integer
local function scratch(name)
  local buf = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buf, ('emendo://%d/%s'):format(buf, name))
  vim.bo[buf].bufhidden, vim.bo[buf].modeline = 'wipe', false
  vim.keymap.set('n', 'q', close, { buffer = buf, desc = tr('Close the diff', '关闭差异视图') })
  return buf
end

--- Opens the tab page before the current one, so that closing it goes back there.
---@param buf integer
local function open_tab(buf)
  vim.cmd.stopinsert()
  vim.cmd('-tab split')
  -- The new window may have been split from the chat.
  local first = api.nvim_get_current_win()
  api.nvim_open_win(buf, true, { split = 'right' })
  api.nvim_win_close(first, true)
  require('emendo.chat.view').restore_options()
end

---@param bar string
local function set_bar(bar)
  vim.wo[0][0].winbar = ' ' .. text.printable(bar):gsub('%%', '%%%%')
end

---@param buf integer
---@param lines string[]
local function draw_side(buf, lines)
  local shown, views = M.sides[buf], {}
  local is_new = not shown.hunks[1]
  shown.hunks = sides.hunks(shown.source, lines)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    views[win] = is_new and shown.hunks[1] and { lnum = shown.hunks[1].first + 1 }
      or api.nvim_win_call(win, vim.fn.winsaveview)
  end
  fill(buf, lines)
  for win, view in pairs(views) do
    api.nvim_win_call(win, function()
      vim.cmd.diffupdate()
      vim.fn.winrestview(view)
    end)
  end
end

--- Brings the side-by-side diffs of a buffer up to date.
---@param source integer
function M.refresh(source)
  local showing = {}
  for buf, shown in pairs(M.sides) do
    if not api.nvim_buf_is_loaded(buf) then
      M.sides[buf] = nil
    elseif shown.source == source then
      showing[buf] = shown.side
    end
  end
  if not next(showing) then
    return
  end
  sides.get(source, function(texts)
    for buf, side in pairs(showing) do
      if api.nvim_buf_is_loaded(buf) then
        draw_side(buf, text.lines(texts[side]))
      end
    end
  end)
end

--- Shows a buffer without its hunks, and with them. The review commands work on either side.
---@param source integer
function M.side_by_side(source)
  if not hunks.list(source)[1] then
    return ui.notify(tr('There are no hunks in this buffer.', '此缓冲区中没有修改块。'))
  end
  local name = vim.fn.fnamemodify(api.nvim_buf_get_name(source), ':~:.')
  for _, side in ipairs({ 'before', 'after' }) do
    local buf = scratch(vim.fs.basename(name))
    M.sides[buf] = { source = source, side = side, hunks = {} }
    if side == 'before' then
      open_tab(buf)
    else
      api.nvim_open_win(buf, true, { split = 'right' })
    end
    vim.bo[buf].filetype = vim.bo[source].filetype
    set_bar(
      side == 'before' and tr('Before · %s', '修改前 · %s', name)
        or tr('After · q closes', '修改后 · q 关闭')
    )
    vim.cmd.diffthis()
  end
  M.refresh(source)
end

--- Shows the hunks that a filter chooses as one diff of all their files.
---@param filter table
function M.unified(filter)
  local changes, problem = client.ask('emendo/changes', filter)
  local lines, places = {}, {}
  for _, file in ipairs(changes and changes.files or {}) do
    local path, row = text.printable(file.path), 0
    vim.list_extend(lines, { '--- ' .. path, '+++ ' .. path })
    places[#lines - 1], places[#lines] = { file, 0 }, { file, 0 }
    for _, line in ipairs(text.lines(file.diff or '')) do
      row = (tonumber(line:match('^@@ %S+ %+(%d+)')) or row + 1) - 1
      table.insert(lines, line)
      places[#lines], row = { file, math.max(row, 0) }, row + (line:find('^[ +]') and 1 or 0)
    end
  end
  if not lines[1] then
    return ui.notify(problem or tr('There are no changes to show.', '没有可显示的修改。'))
  end
  local buf = scratch('changes.diff')
  fill(buf, lines)
  open_tab(buf)
  vim.bo[buf].filetype = 'diff'
  set_bar(tr('Changes · Enter goes to the line · q closes', '修改 · Enter 跳到该行 · q 关闭'))
  vim.keymap.set('n', '<CR>', function()
    local file, row = unpack(places[vim.fn.line('.')])
    close()
    require('emendo.chat.view').show_file(file.uri, { line = file.binary and 0 or row, character = 0 }, file.binary)
  end, { buffer = buf, desc = tr('Go to the line', '跳到该行') })
end

return M
