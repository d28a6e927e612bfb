--- The conversation: what is sent, and how its events are shown.
local api = vim.api
local Target = require('emendo.target')
local client = require('emendo.client')
local text = require('emendo.text')
local transcript = require('emendo.chat.transcript')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = { on = {}, MODES = { 'agent', 'ask', 'plan' } }

local OUTPUT_LINES, OUTPUT_CHARACTERS = 8, 1000

---@class emendo.Chat
---@field session? string
---@field busy boolean From the sending of a message to the end of its turn.
---@field label? string What is happening.
---@field printed? { id: string, text: string } The end of what a running command has printed.
---@field turns integer How many the transcript shows.
---@field tokens integer The size of the latest request and its reply.

---@type emendo.Chat
local chat = { busy = false, turns = 0, tokens = 0 }
--- The sessions of earlier chats, whose last events may still arrive.
---@type table<string, true>
local left = {}
--- What is unusual about each session's permissions.
---@type table<string, string>
local permission_statuses = {}
local mode = M.MODES[1]
local last_message = ''
--- The rows that go with the next message.
---@type emendo.Target?
local context

---@return string
function M.permission_status()
  return text.printable(permission_statuses[chat.session] or '')
end

local function draw_bars()
  local tokens = chat.tokens > 0 and ('%.1fk tokens'):format(chat.tokens / 1000) or ''
  view.set_bar('transcript', 'Emendo', tokens, M.permission_status())
  view.set_bar('prompt', mode:gsub('^%l', string.upper) .. ' mode', context and context:name() or '')
  vim.cmd.redrawstatus({ bang = true })
end

---@param target emendo.Target?
function M.set_context(target)
  if context then
    context:release()
  end
  context = target
  draw_bars()
end

---@param label string?
local function set_status(label)
  local passages = label and { { style = 'tool', text = label } }
  if passages and chat.printed then
    local lines = text.output_lines(chat.printed.text)
    local last = table.concat(lines, '\n', math.max(#lines - OUTPUT_LINES + 1, 1))
    table.insert(passages, { style = 'output', text = last })
  end
  chat.label = label
  transcript.set_live('status', passages)
end

--- Where the cursor is in the code window.
---@return emendo.Target?
local function code_place()
  local win = view.code_window()
  local row = win and api.nvim_win_get_cursor(win)[1] - 1
  return win and row and Target.new(api.nvim_win_get_buf(win), row, row)
end

---@param message string
local function send(message)
  if chat.busy then
    view.give_back(message)
    return ui.warn('A reply is still coming. Wait for it, or run :Emendo cancel.')
  end
  local this, target = chat, context or code_place()
  local params = { text = message, sessionId = chat.session, mode = mode, selection = target and target:selection() }
  if target and target ~= context then
    target:release()
  end
  chat.busy, last_message = true, message
  client.request('emendo/chat', params, function(started)
    this.session = started.sessionId
    if this ~= chat then
      left[this.session] = true
      client.request('emendo/cancel', { sessionId = this.session })
    elseif context == target then
      M.set_context(nil)
    end
  end, function(problem)
    this.busy = false
    view.give_back(message)
    transcript.add('error', problem)
  end)
end

--- Opens the chat. A message is sent at once, and the focus stays where it is.
---@param target emendo.Target?
---@param message string?
function M.open(target, message)
  M.set_context(target)
  view.open()
  if message then
    send(message)
  else
    view.focus_prompt()
  end
end

function M.toggle()
  if view.is_open() then
    view.close()
  else
    M.open(nil)
  end
end

--- Sends what is in the prompt.
function M.submit()
  local draft = view.draft()
  if draft:find('%S') then
    view.set_draft('')
    view.open()
    send(draft)
  end
end

function M.recall()
  view.give_back(last_message)
end

local function forget()
  if chat.session then
    left[chat.session] = true
    if chat.busy then
      client.request('emendo/cancel', { sessionId = chat.session })
    end
  end
  chat = { busy = false, turns = 0, tokens = 0 }
  transcript.clear()
  draw_bars()
end

function M.new()
  forget()
  M.open(nil)
end

--- Restarts the server. A conversation belongs to its workspace, so it ends if the folder has changed.
function M.restart()
  local root = client.root()
  client.restart()
  if root and root ~= vim.fn.getcwd(-1, -1) then
    forget()
  end
end

---@param name string? By default, the next one.
function M.set_mode(name)
  mode = name or M.MODES[(vim.fn.index(M.MODES, mode) + 1) % #M.MODES + 1]
  draw_bars()
  if not view.is_open() then
    ui.notify(('The chat is in %s mode.'):format(mode))
  end
end

--- Merges the code block under the cursor into the code window's file.
function M.apply_block()
  local code = view.has_focus('transcript') and transcript.code_at(vim.fn.line('.'))
  if not code then
    return ui.warn('The cursor is not in a finished code block.')
  end
  local target = code_place()
  if not target then
    return ui.warn('Open the file that the code belongs in beside the chat.')
  end
  require('emendo.inline').apply(target, code)
end

---@return string?
function M.session()
  return chat.session
end

--- Shows the conversation as the server has it, if that has other turns than the transcript.
function M.refresh()
  local this = chat
  if not this.session then
    return
  end
  client.request('emendo/history', { sessionId = this.session }, function(history)
    if this == chat and not chat.busy and #history.turns ~= chat.turns then
      chat.turns = #history.turns
      transcript.clear()
      for _, turn in ipairs(history.turns) do
        transcript.add('user', turn.text)
        transcript.add('reply', turn.reply)
      end
    end
  end)
end

---@param style string
---@param closing string?
local function finish(style, closing)
  chat.busy, chat.printed = false, nil
  set_status(nil)
  transcript.add(style, closing or '')
end

---@type table<string, fun(event: emendo.Event)>
local handlers = {
  turn_started = function(event)
    chat.session, chat.turns = event.sessionId, chat.turns + 1
    draw_bars()
    transcript.add('user', event.text)
    set_status('Working…')
  end,
  assistant_text_delta = function(event)
    set_status(nil)
    transcript.stream('reply', event.text)
  end,
  assistant_reasoning_delta = function(event)
    set_status(nil)
    transcript.stream('reasoning', event.text)
  end,
  tool_output = function(event)
    local all = (chat.printed and chat.printed.id == event.id and chat.printed.text or '')
      .. event.text:gsub('%z', '^@')
    chat.printed = { id = event.id, text = vim.fn.slice(all, -OUTPUT_CHARACTERS) }
    set_status(chat.label)
  end,
  tool_status_summary = function(event)
    set_status(nil)
    transcript.add('summary', event.text)
  end,
  notice = function(event)
    transcript.add('notice', event.text)
  end,
  usage = function(event)
    chat.tokens = event.inputTokens + event.outputTokens
    draw_bars()
  end,
  assistant_done = function(event)
    finish('notice', ({ cancelled = 'Cancelled.', limit = 'Stopped at a limit.' })[event.stopReason])
  end,
  assistant_error = function(event)
    finish('error', event.message)
    if not view.is_open() then
      ui.warn('The turn failed. Run :Emendo to see why.')
    end
  end,
}

for _, stage in ipairs({ 'start', 'update', 'end' }) do
  handlers['tool_status_' .. stage] = function(event)
    if stage == 'end' and chat.printed and chat.printed.id == event.id then
      chat.printed = nil
    end
    transcript.settle()
    set_status(event.label)
  end
end

for type, handler in pairs(handlers) do
  M.on[type] = function(event)
    if chat.busy and not left[event.sessionId] then
      handler(event)
    end
  end
end

--- It also comes between turns, when a permission is revoked.
---@param event emendo.Event
function M.on.permission_status(event)
  permission_statuses[event.sessionId] = event.text
  draw_bars()
end

--- Forgets what ended with the server.
function M.clear()
  permission_statuses = {}
  draw_bars()
end

return M
