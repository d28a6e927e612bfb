--- Draws a session's turns in the transcript.
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')

local M = {}

local OUTPUT_LINES, OUTPUT_CHARACTERS = 8, 1000
local TODO_MARKS = { open = '○ ', doing = '▸ ', done = '✓ ' }

--- What is happening.
---@type string?
local activity
--- The end of what a running command has printed.
---@type { id: string, text: string }?
local printed
local checklist = ''
--- A history can be ahead of the events, and hold a turn that they have yet to start.
---@type string?
local last_in_history

---@param label string?
local function set_activity(label)
  local passages = label and { { style = 'tool', text = label } }
  if passages and printed then
    local lines = text.output_lines(printed.text)
    local last = table.concat(lines, '\n', math.max(#lines - OUTPUT_LINES + 1, 1))
    table.insert(passages, { style = 'output', text = last })
  end
  activity = label
  transcript.set_live('status', passages)
end

---@param items { text: string, status: string }[]
local function set_checklist(items)
  checklist = vim
    .iter(items)
    :map(function(item)
      return (TODO_MARKS[item.status] or TODO_MARKS.open) .. text.printable(item.text)
    end)
    :join('\n')
  transcript.set_live('todo', #items > 0 and { { style = 'todo', text = checklist } } or nil)
end

---@param style string
---@param closing string?
local function finish(style, closing)
  printed = nil
  set_activity(nil)
  transcript.add('todo', checklist)
  set_checklist({})
  transcript.add(style, closing or '')
end

---@type table<string, fun(event: emendo.Event)>
local handlers = {
  turn_started = function(event)
    if event.kind == 'compact' then
      return set_activity(tr('Compacting the conversation…', '正在压缩对话…'))
    elseif event.turnId ~= last_in_history then
      transcript.add('user', event.text)
    end
    set_activity(tr('Working…', '正在处理…'))
  end,
  steered = function(event)
    transcript.add('user', event.text)
  end,
  assistant_text_delta = function(event)
    set_activity(nil)
    transcript.stream('reply', event.text)
  end,
  assistant_reasoning_delta = function(event)
    set_activity(nil)
    transcript.stream('reasoning', event.text)
  end,
  tool_output = function(event)
    local all = (printed and printed.id == event.id and printed.text or '') .. event.text:gsub('%z', '^@')
    printed = { id = event.id, text = vim.fn.slice(all, -OUTPUT_CHARACTERS) }
    set_activity(activity)
  end,
  tool_status_summary = function(event)
    set_activity(nil)
    transcript.add('summary', event.text)
  end,
  todo_updated = function(event)
    set_checklist(event.items)
  end,
  notice = function(event)
    transcript.add('notice', event.text)
  end,
  assistant_done = function(event)
    local closings =
      { cancelled = tr('Cancelled.', '已取消。'), limit = tr('Stopped at a limit.', '已达上限并停止。') }
    finish('notice', closings[event.stopReason])
  end,
  assistant_error = function(event)
    finish('error', event.message)
  end,
}

for _, stage in ipairs({ 'start', 'update', 'end' }) do
  handlers['tool_status_' .. stage] = function(event)
    if stage == 'end' and printed and printed.id == event.id then
      printed = nil
    end
    transcript.settle()
    set_activity(event.label)
  end
end

---@param event emendo.Event
function M.draw(event)
  if handlers[event.type] then
    handlers[event.type](event)
  end
end

--- Replaces the transcript with a history, and the session's latest turn as far as that has come.
---@param turns emendo.PastTurn[]
---@param session emendo.Session
function M.replay(turns, session)
  transcript.clear()
  printed, last_in_history = nil, nil
  set_activity(nil)
  set_checklist({})
  local ends_in_latest = #turns > 0 and turns[#turns].turnId == vim.tbl_get(session.latest, 1, 'turnId')
  for _, turn in ipairs(vim.list_slice(turns, 1, #turns - (ends_in_latest and 1 or 0))) do
    transcript.add('user', turn.text)
    transcript.add('reply', turn.reply)
    last_in_history = turn.turnId
  end
  vim.tbl_map(M.draw, (ends_in_latest or session.running) and session.latest or {})
end

return M
