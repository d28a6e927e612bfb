--- What surrounds the conversation: the two bars, the hints, the plan, the tasks and the messages that wait.
local outbox = require('emendo.chat.outbox')
local plans = require('emendo.chat.plan')
local sessions = require('emendo.chat.sessions')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = { on = {} }

local MIN_TITLE_COLUMNS, BUTTONS_COLUMNS = 20, 28
local dotted = text.dotted

--- Work that belongs to no turn, by id.
---@type table<string, string>
local progress = {}
--- The plugins' buttons. Nil until the chat has asked for them.
---@type emendo.PickOption[]?
local buttons

---@return string
local function progress_line()
  local parts = {}
  for _, words in vim.spairs(progress) do
    table.insert(parts, words)
  end
  return dotted(parts)
end

---@return string
local function activity()
  local session = sessions.shown()
  if require('emendo.chat.permissions').is_waiting() then
    return tr('Waiting for you', '等待你的回答')
  elseif sessions.is_working(session) or require('emendo.events').is_running() then
    return tr('Working', '正在处理')
  end
  return session.plan and session.plan.status == 'proposed' and tr('Plan proposed', '计划待批准') or ''
end

---@param part? string By default, all of them.
---@return string
function M.line(part)
  local session = sessions.shown()
  local voice = require('emendo.voice').words
  local parts = vim.tbl_extend('keep', { activity = activity(), voice = voice, progress = progress_line() }, session)
  local chosen = part and { part } or { 'activity', 'voice', 'progress', 'warning', 'title', 'agent', 'model', 'usage' }
  return text.printable(dotted(vim.tbl_map(function(name)
    return type(parts[name]) == 'string' and parts[name] or ''
  end, chosen)))
end

--- Whether a step of `/connect` is running.
---@return boolean
function M.is_connecting()
  return progress.connect ~= nil
end

---@return emendo.Passage[]?
local function waiting()
  local passages = {}
  local first = outbox.first()
  if first and require('emendo.chat.command').is_command(first.text) then
    table.insert(passages, { style = 'tool', text = text.printable(progress.connect or first.text) })
  end
  for _, message in ipairs(vim.list_extend(vim.list_slice(sessions.shown().waiting), outbox.waiting())) do
    local kind = message.steer and tr('Steering', '插话') or tr('Queued', '排队')
    table.insert(passages, { style = 'waiting', text = dotted({ kind, message.text }) })
  end
  return passages[1] and passages
end

---@return string
local function prompt_hints()
  if not sessions.shown().running then
    return tr(
      'Enter send · ^J new line · S-Tab mode · / and @',
      'Enter 发送 · ^J 换行 · S-Tab 模式 · / 和 @'
    )
  end
  local withdraw = sessions.shown().waiting[1] and tr('Up take back', '↑ 撤回') or ''
  return dotted({ tr('Enter queue · ^S steer · ^C cancel', 'Enter 排队 · ^S 插话 · ^C 取消'), withdraw })
end

---@return string
local function transcript_hints()
  local labels = vim.tbl_map(function(button)
    return text.literal(button.label)
  end, buttons or {})
  return dotted({
    require('emendo.hunks').are_pending() and tr('gh review changes', 'gh 审阅修改') or '',
    labels[1] and text.clipped('gb ' .. table.concat(labels, ' | '), BUTTONS_COLUMNS) or '',
    tr('g? keys · Enter act · a apply · gy yank', 'g? 按键 · Enter 操作 · a 应用 · gy 复制'),
  })
end

function M.draw()
  local chat, session, elsewhere = require('emendo.chat'), sessions.shown(), sessions.working_elsewhere()
  local others = elsewhere > 0
      and tr('Other sessions working: %d · /sessions', '另有 %d 个会话在运行 · /sessions', elsewhere)
    or ''
  local news = dotted({ others, progress_line() })
  local detail = dotted({ session.agent, session.model })
  -- The title gives way, since the model's name is of no use in part.
  local room = view.width() - vim.fn.strwidth(session.warning .. detail) - 3
  view.set_bar('transcript', {
    title = session.title ~= '' and text.clipped(session.title, math.max(room, MIN_TITLE_COLUMNS)) or 'Emendo',
    warning = session.warning,
    detail = detail,
    hints = news ~= '' and news or transcript_hints(),
  })
  view.set_bar('prompt', {
    title = dotted({ chat.mode_name(), unpack(chat.attachment_names()) }),
    warning = '',
    detail = session.usage,
    hints = prompt_hints(),
  })
  transcript.set_live('waiting', waiting())
  local plan = session.plan
  transcript.set_live('plan', plan and not plans.is_over(plan) and plans.card(plan, session.running) or nil)
  transcript.set_live(
    'tasks',
    vim.tbl_map(function(task)
      return plans.task(task, view.width())
    end, sessions.running_tasks(session))
  )
  M.announce()
end

--- Has status lines drawn again.
function M.announce()
  vim.cmd.redrawstatus({ bang = true })
  ui.announce('Status')
end

local redraw = ui.batched(M.draw)
M.redraw = redraw

---@param event emendo.Event
function M.on.progress(event)
  local share = event.percent and (' %d%%'):format(event.percent) or ''
  progress[event.id] = event.percent ~= 100 and event.text .. share or nil
  redraw()
end

---@param event { buttons: emendo.PickOption[] }
function M.on.buttons_updated(event)
  buttons = event.buttons
  redraw()
end

--- Asks once. The server tells of later changes.
function M.ask_for_buttons()
  if not buttons then
    buttons = {}
    require('emendo.client').request('emendo/buttons', {}, M.on.buttons_updated, function() end)
  end
end

function M.clear()
  progress, buttons = {}, nil
end

return M
