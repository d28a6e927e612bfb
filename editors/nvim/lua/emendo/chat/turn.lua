--- Draws a session's turns in the transcript, live or restored.
local calls = require('emendo.chat.calls')
local plans = require('emendo.chat.plan')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local view = require('emendo.chat.view')

local M = {}

local TODO_MARKS = { open = '○ ', doing = '◐ ', done = '✓ ' }
local TODO_GROUPS = { open = 'EmendoMuted', done = 'EmendoDone' }

--- The turn that is being drawn.
---@type emendo.Subject
local about = {}
---@type emendo.Passage[]
local checklist = {}
--- A history can be ahead of the events, and hold a turn that they have yet to start.
---@type string?
local last_in_history
--- The plan as it was last told of, and the tasks whose end has been.
---@type emendo.Plan?, table<string, boolean>
local last_plan, ended_tasks = nil, {}

---@param items { text: string, status: string }[]
local function set_checklist(items)
  checklist = {}
  for index, item in ipairs(items) do
    local words = (TODO_MARKS[item.status] or TODO_MARKS.open) .. text.printable(item.text)
    checklist[index] = { style = 'todo', text = words, group = TODO_GROUPS[item.status], joined = index > 1 }
  end
  transcript.set_live('todo', checklist[1] and checklist)
end

---@param style string
---@param closing string?
local function finish(style, closing)
  calls.clear()
  transcript.add(unpack(checklist))
  set_checklist({})
  transcript.add({ style = style, text = closing or '', about = about })
end

---@type table<string, fun(event: emendo.Event|table)>
local on = {
  tool_output = calls.print,
  tool_status_summary = calls.summarise,
}

function on.turn_started(event)
  if event.kind == 'compact' then
    return calls.set_activity(tr('Compacting the conversation…', '正在压缩对话…'))
  end
  about = { turn = event.turnId }
  if event.turnId ~= last_in_history then
    transcript.add({ style = 'user', text = event.text, about = about })
  end
  calls.set_activity(tr('Working…', '正在处理…'))
end

function on.steered(event)
  transcript.add({ style = 'user', text = event.text })
end

function on.context_attached(event)
  local labels, items = {}, {}
  for index, item in ipairs(event.items) do
    labels[index] = text.printable(item.label)
    local words = text.printable(text.dotted({ item.label, item.detail }))
    items[index] = { style = 'item', text = words, about = { location = item.location } }
  end
  if items[1] then
    local head = tr('Attached', '已附带')
    transcript.add({
      style = 'fold',
      text = head,
      preview = table.concat(labels, ', '),
      folded = items,
      joined = transcript.ends_in('user'),
    })
  end
end

function on.assistant_text_delta(event)
  calls.set_activity(nil)
  transcript.stream('reply', event.text, about)
end

function on.assistant_reasoning_delta(event)
  calls.set_activity(nil)
  transcript.stream('reasoning', event.text, about)
end

function on.assistant_retracted(event)
  transcript.retract({ reply = #event.text, reasoning = #event.reasoning })
  calls.set_activity(tr('Working…', '正在处理…'))
end

function on.tool_status_start(event)
  transcript.settle()
  calls.run(event)
end
on.tool_status_update = calls.run

function on.tool_status_end(event)
  transcript.settle()
  calls.finish(event)
end

function on.todo_updated(event)
  set_checklist(event.items)
end

function on.notice(event)
  transcript.add({ style = 'notice', text = event.text })
end

function on.second_opinion(event)
  local head = text.dotted({ tr('Second opinion', '第二意见'), text.printable(event.model) })
  transcript.add({ style = 'heading', text = head }, { style = 'reply', text = event.text })
end

--- A plugin's card.
function on.card(event)
  local passages = {
    { style = 'heading', text = text.label(event.title) },
    { style = 'shown', text = event.text, joined = true },
  }
  for _, action in ipairs(event.actions) do
    table.insert(passages, vim.tbl_extend('force', plans.action(action), { style = 'button' }))
  end
  transcript.add(unpack(passages))
end

--- The card of a plan that is not over is live, and drawn with the bars.
function on.plan_updated(event)
  local plan, before = event.plan, last_plan
  local is_same = before and before.revision == plan.revision and before.title == plan.title
  last_plan = plan
  if not plans.is_over(plan) and not is_same then
    transcript.add(unpack(plans.document(plan)))
  elseif plans.is_over(plan) and not (is_same and plans.is_over(assert(before))) then
    transcript.add(unpack(plans.card(plan)))
  end
end

function on.tasks_updated(event)
  for _, task in ipairs(event.tasks) do
    local has_ended = task.status ~= 'running'
    if has_ended and not ended_tasks[task.id] then
      transcript.aside(plans.task(task, view.width()))
    end
    ended_tasks[task.id] = has_ended
  end
end

function on.assistant_done(event)
  local closings =
    { cancelled = tr('Cancelled.', '已取消。'), limit = tr('Stopped at a limit.', '已达上限并停止。') }
  finish('notice', closings[event.stopReason])
end

function on.assistant_error(event)
  finish('error', event.message)
end

---@param event emendo.Event
function M.draw(event)
  if on[event.type] then
    on[event.type](event)
  end
end

--- Replaces the transcript with a history, and the session's latest turn as far as that has come.
---@param turns emendo.PastTurn[]
---@param session emendo.Session
function M.replay(turns, session)
  transcript.clear()
  last_in_history, last_plan, ended_tasks = nil, nil, {}
  calls.clear()
  set_checklist({})
  local ends_in_latest = #turns > 0 and turns[#turns].turnId == vim.tbl_get(session.latest, 1, 'turnId')
  for _, turn in ipairs(vim.list_slice(turns, 1, #turns - (ends_in_latest and 1 or 0))) do
    on.turn_started(turn)
    last_in_history = turn.turnId
    if turn.images[1] then
      transcript.add({ style = 'notice', text = tr('Images: %d', '图片：%d 张', #turn.images), joined = true })
    end
    vim.tbl_map(M.draw, turn.events)
    finish('notice')
  end
  vim.tbl_map(M.draw, (ends_in_latest or session.running) and session.latest or {})
  on.tasks_updated(session)
  if session.plan then
    on.plan_updated(session)
  end
end

return M
