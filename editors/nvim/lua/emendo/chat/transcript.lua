--- The conversation's buffer. Settled text is only appended; the few live lines below it are replaced.
local api = vim.api
local fence = require('emendo.chat.fence')
local ui = require('emendo.ui')

local M = {}

local namespace = api.nvim_create_namespace('emendo.chat')

--- All but replies have a prefix, so nothing in them can open a code block.
---@type table<string, { first: string, rest: string, group: string? }>
local styles = {
  reply = { first = '', rest = '' },
  user = { first = '▌ ', rest = '▌ ', group = 'EmendoUser' },
  reasoning = { first = '│ ', rest = '│ ', group = 'EmendoMuted' },
  tool = { first = '● ', rest = '  ', group = 'EmendoTool' },
  summary = { first = '● ', rest = '│ ', group = 'EmendoMuted' },
  notice = { first = '· ', rest = '· ', group = 'EmendoMuted' },
  permission = { first = '┃ ', rest = '┃ ', group = 'EmendoPermission' },
  error = { first = '✗ ', rest = '│ ', group = 'EmendoError' },
}

---@alias emendo.Passage { style: string, text: string }

local buffer = -1
--- The settled lines, and the highlight of each.
local lines, groups = {}, {} ---@type string[], table<integer, string?>
--- How many of them the buffer holds in their final form.
local written = 0
--- The passage that more text may join.
---@type { style: string, first: integer }?
local open
---@type table<string, emendo.Passage?>
local live = {}
--- Cut-off replies, closed by us, whose last code block must not be applied.
---@type table<integer, true>
local cut_off = {}

--- The one place where text becomes buffer lines.
---@param style string
---@param text string
---@param into string[] Its last line is continued.
---@param highlights table<integer, string?>
local function put(style, text, into, highlights)
  for index, piece in ipairs(vim.split(text:gsub('\r\n', '\n'), '\n', { plain = true })) do
    if index == 1 then
      into[#into] = into[#into] .. piece
    else
      table.insert(into, styles[style].rest .. piece)
    end
    highlights[#into] = styles[style].group
  end
end

local function draw()
  if not api.nvim_buf_is_loaded(buffer) then
    return
  end
  local new, highlights = {}, {}
  for index = written + 1, #lines do
    table.insert(new, lines[index])
    highlights[#new] = groups[index]
  end
  for _, slot in ipairs({ 'status', 'permission' }) do
    local passage = live[slot]
    if passage then
      vim.list_extend(new, { '', styles[passage.style].first }, #lines + #new > 0 and 1 or 2)
      put(passage.style, passage.text, new, highlights)
    end
  end

  local count = api.nvim_buf_line_count(buffer)
  local following = vim.tbl_filter(function(win)
    return api.nvim_win_get_cursor(win)[1] == count
  end, vim.fn.win_findbuf(buffer))
  api.nvim_buf_clear_namespace(buffer, namespace, written, -1)
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, written, -1, false, new)
  vim.bo[buffer].modifiable = false
  for index, group in pairs(highlights) do
    local bar = new[index]:match('^(▌) ') or new[index]:match('^(│) ') or new[index]:match('^(┃) ')
    api.nvim_buf_set_extmark(buffer, namespace, written + index - 1, 0, {
      end_col = #new[index],
      hl_group = group,
      -- The bar goes on down a wrapped line.
      virt_text = bar and { { bar, group } },
      virt_text_win_col = 0,
      virt_text_repeat_linebreak = true,
    })
  end
  written = math.max(#lines - 1, 0)
  vim.tbl_map(M.scroll_to_end, following)
end

local redraw = ui.batched(draw)

--- Ends the open passage, and a code block that it left open.
function M.settle()
  if not open then
    return
  end
  while #lines > open.first and lines[#lines] == styles[open.style].rest do
    groups[#lines] = nil
    table.remove(lines)
  end
  written = math.min(written, #lines - 1)
  local block = table.remove(fence.blocks(vim.list_slice(lines, open.first)))
  if block and not block.last then
    cut_off[open.first + block.first - 1] = true
    table.insert(lines, block.indent .. block.marker)
  end
  open = nil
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
  put(style, text, lines, groups)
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

---@param slot 'status'|'permission'
---@param passage emendo.Passage?
function M.set_live(slot, passage)
  if not vim.deep_equal(live[slot], passage) then
    live[slot] = passage
    redraw()
  end
end

function M.clear()
  lines, groups, written, open, cut_off, live.status = {}, {}, 0, nil, {}, nil
  redraw()
end

--- The whole code block around a line.
---@param line integer
---@return string?
function M.code_at(line)
  local code, first = fence.code_at(lines, line)
  return not cut_off[first] and code or nil
end

---@param win integer
function M.scroll_to_end(win)
  api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(buffer), vim.v.maxcol })
end

--- Shows the conversation in this buffer from now on.
---@param buf integer
function M.attach(buf)
  buffer, written = buf, 0
  draw()
end

return M
