--- The conversation's buffer. Settled text is only appended; the few live lines below it are replaced.
local api = vim.api
local fence = require('emendo.chat.fence')
local ui = require('emendo.ui')

local M = {}

local namespace = api.nvim_create_namespace('emendo.chat')

-- Keeps Markdown from striking out or slanting parts of a command.
api.nvim_set_hl(0, 'EmendoLiteral', { nocombine = true, default = true })

--- All but the first three have a prefix, so nothing in them can open a code block.
---@type table<string, { first: string, rest: string, group: string?, literal: boolean? }>
local styles = {
  reply = { first = '', rest = '' },
  shown = { first = '', rest = '' },
  todo = { first = '', rest = '', group = 'EmendoTodo', literal = true },
  user = { first = '▌ ', rest = '▌ ', group = 'EmendoUser' },
  waiting = { first = '┆ ', rest = '┆ ', group = 'EmendoMuted', literal = true },
  reasoning = { first = '│ ', rest = '│ ', group = 'EmendoMuted' },
  tool = { first = '● ', rest = '  ', group = 'EmendoTool', literal = true },
  summary = { first = '● ', rest = '│ ', group = 'EmendoMuted' },
  notice = { first = '· ', rest = '· ', group = 'EmendoMuted' },
  output = { first = '│ ', rest = '│ ', group = 'EmendoMuted', literal = true },
  permission = { first = '┃ ', rest = '┃ ', group = 'EmendoPermission', literal = true },
  -- The mark tells a new line of a script from a wrapped one.
  detail = { first = '┃ › ', rest = '┃ › ', group = 'EmendoDetail', literal = true },
  hint = { first = '┃ ', rest = '┃ ', group = 'EmendoMuted', literal = true },
  error = { first = '✗ ', rest = '│ ', group = 'EmendoError' },
}

---@alias emendo.Passage { style: string, text: string }

local buffer = -1
--- The settled lines, and the style of each.
local lines, line_styles = {}, {} ---@type string[], table<integer, string?>
--- How many of them the buffer holds in their final form.
local written = 0
--- The passage that more text may join.
---@type { style: string, first: integer }?
local open
---@type table<string, emendo.Passage[]?>
local live = {}
--- The line on which a permission request starts.
---@type integer?
local request_line
--- Whether another request has taken its place since the last drawing.
local request_changed = false
--- Cut-off replies, closed by us, whose last code block must not be applied.
---@type table<integer, true>
local cut_off = {}

--- The one place where text becomes buffer lines.
---@param style string
---@param text string
---@param into string[] Its last line is continued.
---@param marks table<integer, string?>
local function put(style, text, into, marks)
  -- A stream can break between the two halves of a CRLF.
  for index, piece in ipairs(vim.split(text:gsub('\r', ''), '\n', { plain = true })) do
    if index == 1 then
      into[#into] = into[#into] .. piece
    else
      table.insert(into, styles[style].rest .. piece)
    end
    marks[#into] = style
  end
end

---@param win integer
local function scroll_to_end(win)
  api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(buffer), vim.v.maxcol })
end

---@param row integer
---@param line string
---@param name string
local function highlight(row, line, name)
  local style = styles[name]
  local bar = line:match('^(▌) ') or line:match('^(│) ') or line:match('^(┃) ') or line:match('^(┆) ')
  api.nvim_buf_set_extmark(buffer, namespace, row, name == 'detail' and #style.rest or 0, {
    end_row = row + 1,
    strict = false,
    hl_eol = true,
    hl_group = style.literal and { 'EmendoLiteral', style.group } or style.group,
    -- The bar goes on down a wrapped line.
    virt_text = bar and { { bar, bar == '┃' and styles.permission.group or style.group } },
    virt_text_win_col = 0,
    virt_text_repeat_linebreak = true,
  })
end

local function draw()
  if not api.nvim_buf_is_loaded(buffer) then
    return
  end
  local new, marks = {}, {}
  for index = written + 1, #lines do
    table.insert(new, lines[index])
    marks[#new] = line_styles[index]
  end
  request_line = nil
  for _, slot in ipairs({ 'aside', 'status', 'todo', 'waiting', 'permission' }) do
    for index, passage in ipairs(live[slot] or {}) do
      vim.list_extend(new, { '', styles[passage.style].first }, (index == 1 and #lines + #new > 0) and 1 or 2)
      request_line = request_line or (slot == 'permission' and written + #new or nil)
      put(passage.style, passage.text, new, marks)
    end
  end

  local count = api.nvim_buf_line_count(buffer)
  local following = vim.tbl_filter(function(win)
    return request_changed or api.nvim_win_get_cursor(win)[1] == count
  end, vim.fn.win_findbuf(buffer))
  -- Lines that stay are not written again, which would move a reader's view of them.
  local old, kept = api.nvim_buf_get_lines(buffer, written, -1, false), 0
  while kept < #new and old[kept + 1] == new[kept + 1] do
    kept = kept + 1
  end
  api.nvim_buf_clear_namespace(buffer, namespace, written, -1)
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, written + kept, -1, false, vim.list_slice(new, kept + 1))
  vim.bo[buffer].modifiable = false
  for index, style in pairs(marks) do
    highlight(written + index - 1, new[index], style)
  end
  vim.tbl_map(request_changed and M.scroll_to_latest or scroll_to_end, following)
  written, request_changed = math.max(#lines - 1, 0), false
end

local redraw = ui.batched(draw)

--- Draws at once, for when a menu is about to stop the drawing.
M.flush = draw

--- Ends the open passage, and a code block that it left open.
function M.settle()
  if not open then
    return
  end
  while #lines > open.first and lines[#lines] == styles[open.style].rest do
    line_styles[#lines] = nil
    table.remove(lines)
  end
  written = math.min(written, #lines - 1)
  local block = table.remove(fence.blocks(vim.list_slice(lines, open.first)))
  if block and not block.last then
    cut_off[open.first + block.first - 1] = true
    table.insert(lines, block.indent .. block.marker)
  end
  local asides = live.aside or {}
  open, live.aside = nil, nil
  for _, passage in ipairs(asides) do
    M.add(passage.style, passage.text)
  end
  redraw()
end

--- Adds to the open passage if it has this style, or else starts one.
---@param style string
---@param text string
function M.stream(style, text)
  if not open or open.style ~= style then
    text = text:gsub('^[\r\n]+', '')
    if text == '' then
      return
    end
    M.settle()
    vim.list_extend(lines, { '', styles[style].first }, #lines > 0 and 1 or 2)
    open = { style = style, first = #lines }
  end
  put(style, text, lines, line_styles)
  redraw()
end

--- Adds a whole passage.
---@param style string
---@param text string
function M.add(style, text)
  M.settle()
  M.stream(style, text)
  M.settle()
end

--- Adds a whole passage without cutting one that is streaming in two. It stays below that until it ends.
---@param style string
---@param text string
function M.aside(style, text)
  if not open then
    return M.add(style, text)
  end
  live.aside = vim.list_extend(live.aside or {}, { { style = style, text = text } })
  redraw()
end

---@param slot 'status'|'todo'|'waiting'|'permission'
---@param passages emendo.Passage[]?
function M.set_live(slot, passages)
  if not vim.deep_equal(live[slot], passages) then
    live[slot] = passages
    redraw()
  end
end

--- At the next drawing, brings a new request into view, or the end if there is none.
function M.note_request()
  request_changed = true
  redraw()
end

function M.clear()
  lines, line_styles, written, open, cut_off, live.aside = {}, {}, 0, nil, {}, nil
  redraw()
end

--- The whole code block around a line.
---@param line integer
---@return string?
function M.code_at(line)
  local code, first = fence.code_at(lines, line)
  return not cut_off[first] and code or nil
end

--- Shows the end, or the start of a request that is taller than the window.
---@param win integer
function M.scroll_to_latest(win)
  scroll_to_end(win)
  if request_line and vim.fn.line('w0', win) > request_line then
    api.nvim_win_call(win, function()
      vim.fn.winrestview({ topline = request_line, lnum = request_line, col = 0, skipcol = 0 })
    end)
  end
end

--- Shows the conversation in this buffer from now on.
---@param buf integer
function M.attach(buf)
  buffer, written = buf, 0
  draw()
end

return M
