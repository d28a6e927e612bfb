--- The conversation: what is sent, and which session is shown.
local api = vim.api
local Target = require('emendo.target')
local client = require('emendo.client')
local command = require('emendo.chat.command')
local outbox = require('emendo.chat.outbox')
local sessions = require('emendo.chat.sessions')
local status = require('emendo.chat.status')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local turn = require('emendo.chat.turn')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = { MODES = { 'agent', 'ask', 'plan' } }

---@alias emendo.Image { path: string, data: string? }

local mode = M.MODES[1]
local last_message = ''
--- The rows that go with the next message.
---@type emendo.Target?
local context
--- The images that do.
---@type emendo.Image[]
local images = {}
--- What went with the messages that may yet come back.
---@type { text: string, target: emendo.Target?, images: emendo.Image[] }[]
local enclosures = {}

---@param problem string
local function report(problem)
  transcript.aside({ style = 'error', text = problem })
  if not view.is_open() then
    ui.warn(problem)
  end
end

---@param target emendo.Target?
function M.set_context(target)
  if context and context ~= target then
    context:release()
  end
  context = target
  status.draw()
end

--- Adds an image to the next message. With no path, it takes them all off.
---@param path string
function M.attach(path)
  if path == '' then
    images = {}
    return status.draw()
  end
  -- As it is, or else as the command line would mean it: with escapes, `~` or `%`.
  local file = vim.fn.filereadable(path) == 1 and path or vim.fn.expandcmd(path)
  if vim.fn.filereadable(file) == 0 then
    return ui.warn(tr('Cannot read the image %s.', '无法读取图片 %s。', path))
  end
  table.insert(images, { path = vim.fn.fnamemodify(file, ':p') })
  status.draw()
  view.focus_prompt()
end

--- Adds the clipboard's image to the next message.
function M.paste()
  local png, problem = require('emendo.chat.clipboard').image()
  if not png then
    return report(assert(problem))
  end
  table.insert(images, { path = ('clipboard-%d.png'):format(#images + 1), data = vim.base64.encode(png) })
  status.draw()
  if not view.has_focus('prompt') then
    view.focus_prompt()
  end
end

--- Adds the images of an earlier message to the next.
---@param earlier emendo.Image[]?
function M.add_images(earlier)
  vim.list_extend(images, earlier or {})
  status.draw()
end

---@return string[]
function M.attachment_names()
  return vim.list_extend(
    { context and context:name() },
    vim.tbl_map(function(image)
      return vim.fs.basename(image.path)
    end, images)
  )
end

--- Where the cursor is in the code window.
---@return emendo.Target?
function M.code_place()
  local win = view.code_window()
  local row = win and api.nvim_win_get_cursor(win)[1] - 1
  return win and row and Target.new(api.nvim_win_get_buf(win), row, row)
end

--- Puts back the rows and images that went with the messages in `text`.
---@param text string
local function restore_enclosures(text)
  enclosures = vim.tbl_filter(function(sent)
    local is_back = text:find(sent.text, 1, true) ~= nil
    if is_back then
      vim.list_extend(images, sent.images)
      if sent.target then
        M.set_context(sent.target)
      end
    end
    return not is_back
  end, enclosures)
end

--- Puts what has come back in the prompt, and brings the bars up to date.
local function settle()
  local returned = sessions.shown().returned
  while returned[1] do
    local text = table.remove(returned)
    restore_enclosures(text)
    view.give_back(text)
  end
  status.draw()
end

---@param id string?
---@param turns emendo.PastTurn[]
local function show_session(id, turns)
  sessions.current = id
  turn.replay(turns, sessions.shown())
  require('emendo.chat.permissions').draw()
  settle()
end

--- Makes a session current, and shows its history.
---@param id string? Nil for an empty chat.
---@param done fun()
function M.open_session(id, done)
  if not id then
    show_session(nil, {})
    view.open()
    return done()
  end
  local session = sessions.get(id)
  local plan, tasks = session.plan, session.tasks
  client.request('emendo/history', { sessionId = id }, function(history)
    sessions.describe(id, history.session)
    -- An event that has come meanwhile may be newer than the answer.
    if session.plan == plan then
      session.plan = history.plan
    end
    session.tasks = session.tasks == tasks and history.tasks or session.tasks
    if id ~= sessions.current and vim.list_contains(M.MODES, history.mode) then
      mode = history.mode
    end
    view.open()
    show_session(id, history.turns)
    done()
  end, function(problem)
    report(problem)
    done()
  end)
end

--- Takes up the session of a turn that has started. If it is new, its first events may have come already.
---@param id string
function M.follow(id)
  if sessions.current ~= id then
    sessions.current = id
    vim.tbl_map(turn.draw, sessions.shown().latest)
    require('emendo.chat.permissions').draw()
    settle()
  end
end

--- The rows that go with the next message, or else the cursor's place.
---@return emendo.Selection?
local function selection()
  local target = context or M.code_place()
  local chosen = target and target:selection()
  if target and target ~= context then
    target:release()
  end
  return chosen
end

---@class emendo.Entering
---@field steer? boolean
---@field typed? boolean What was typed goes back in the prompt if it is refused.
---@field selection? emendo.Selection In place of the context.
---@field secret? string The end of a command, which is never shown or kept.

---@param message string
---@param options emendo.Entering
---@param done fun()
---@param on_error fun(problem: string)
local function send(message, options, done, on_error)
  local attached = vim.list_slice(images)
  local params = {
    text = message,
    sessionId = sessions.current,
    mode = mode,
    steer = options.steer,
    selection = options.selection or selection(),
    images = attached,
  }
  -- With nothing running, no earlier message can come back.
  if not sessions.shown().running then
    for _, sent in ipairs(enclosures) do
      if sent.target then
        sent.target:release()
      end
    end
    enclosures = {}
  end
  table.insert(enclosures, { text = message, target = context, images = attached })
  context, images = nil, {}
  view.open()
  client.request('emendo/chat', params, function(started)
    M.follow(started.sessionId)
    status.draw()
    done()
  end, function(problem)
    restore_enclosures(message)
    status.draw()
    on_error(problem)
  end)
end

--- Sends a message or a command.
---@param input string
---@param options emendo.Entering
local function enter(input, options)
  local function take_back()
    if options.typed then
      view.give_back(input)
    end
  end
  ---@param done fun()
  local function run(done)
    local function refused(problem)
      take_back()
      report(problem)
      done()
    end
    local function send_text(message, sent)
      send(message, options, sent, function(problem)
        -- A message that is retried has left the conversation.
        if not options.typed then
          view.give_back(message)
        end
        refused(problem)
      end)
    end
    if not command.is_command(input) then
      return send_text(input, done)
    end
    command.run({
      text = table.concat({ input, options.secret }, ' '),
      is_secret = options.secret ~= nil,
      selection = options.selection or selection(),
      send = send_text,
      on_turn = function()
        M.set_context(options.selection and context)
      end,
      on_error = refused,
      done = done,
    }, mode)
  end
  last_message = options.typed and input or last_message
  outbox.add({ text = input, steer = options.steer, run = run, take_back = take_back })
end

--- Runs a slash command that was not typed in the prompt.
---@param input string
---@param options emendo.Entering?
function M.command(input, options)
  enter(input, options or {})
end

--- Opens the chat. A message is sent at once, and the focus stays where it is.
---@param target emendo.Target?
---@param message string?
---@param steer boolean?
function M.open(target, message, steer)
  M.set_context(target)
  view.open()
  if message then
    enter(message, { typed = true, steer = steer })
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

function M.new()
  M.command('/new')
  M.open(nil)
end

--- Sends what is in the prompt.
---@param steer boolean? Join the running turn, and do not wait for its end.
function M.submit(steer)
  local draft = view.draft()
  local permissions, number = require('emendo.chat.permissions'), tonumber(draft:match('^%s*(%d)%s*$'))
  if number and permissions.has_choice(number) then
    view.set_draft('')
    permissions.answer(number)
  elseif draft:find('%S') then
    view.set_draft('')
    require('emendo.chat.complete.native').reset()
    view.open()
    enter(draft, { typed = true, steer = steer })
  end
end

--- Puts the latest waiting message back in the prompt.
function M.withdraw()
  if outbox.withdraw() then
    status.draw()
  elseif sessions.shown().waiting[1] then
    client.request('emendo/withdraw', { sessionId = sessions.current }, nil, report)
  else
    ui.notify(tr('No message is waiting.', '没有排队中的消息。'))
  end
end

--- Withdraws a waiting message, or else brings back the last one that was sent.
function M.recall()
  if outbox.waiting()[1] or sessions.shown().waiting[1] then
    M.withdraw()
  else
    view.give_back(last_message)
  end
end

--- Restarts the server. A conversation belongs to its workspace, so it ends if the folder has changed.
function M.restart()
  local root = client.root()
  client.restart()
  if root and root ~= vim.fn.getcwd(-1, -1) then
    show_session(nil, {})
  end
end

---@return string
function M.mode_name()
  local names = {
    agent = tr('Agent mode', '智能体模式'),
    ask = tr('Ask mode', '问答模式'),
    plan = tr('Plan mode', '计划模式'),
  }
  return names[mode]
end

---@param name string? By default, the next one.
function M.set_mode(name)
  mode = name or M.MODES[(vim.fn.index(M.MODES, mode) + 1) % #M.MODES + 1]
  if sessions.current then
    -- A task that ends starts a turn, which must keep to this mode.
    client.request('emendo/command', { text = '/' .. mode, sessionId = sessions.current })
  end
  status.draw()
  if not view.is_open() then
    ui.notify(M.mode_name())
  end
end

--- Tells of a turn that ended out of sight.
---@param event emendo.Event
local function announce_end(event)
  local name, is_shown = sessions.name(event.sessionId), event.sessionId == sessions.current
  if (is_shown and view.is_open()) or (not sessions.current and outbox.first()) then
    return
  end
  local way = is_shown and ':Emendo' or ':Emendo sessions'
  if event.type == 'assistant_error' then
    ui.warn(tr('“%s” failed. %s shows why.', '“%s”失败了，可用 %s 查看原因。', name, way))
  elseif vim.tbl_get(sessions.get(event.sessionId), 'plan', 'status') == 'proposed' then
    ui.notify(
      tr(
        '“%s” has a plan for you to approve. %s shows it.',
        '“%s”有计划等待你批准，可用 %s 查看。',
        name,
        way
      )
    )
  elseif event.stopReason ~= 'cancelled' then
    ui.notify(tr('“%s” has finished. %s shows it.', '“%s”已完成，可用 %s 查看。', name, way))
  end
end

---@param event emendo.Event
function M.take(event)
  local has_news = sessions.note(event)
  if event.sessionId == sessions.current then
    turn.draw(event)
  end
  if event.type == 'assistant_done' or event.type == 'assistant_error' then
    announce_end(event)
  elseif event.type == 'notice' and not sessions.get(event.sessionId).running then
    -- Between turns, no later message would send the user to the chat.
    if event.sessionId ~= sessions.current or not view.is_open() then
      ui.notify(event.text)
    end
  end
  if has_news then
    settle()
  end
end

--- Forgets what ended with the server.
function M.clear()
  local id, session = sessions.current, sessions.shown()
  if session.plan and session.plan.status == 'running' then
    -- The next server says how the plan now stands.
    session.plan = nil
    vim.schedule(function()
      client.request('emendo/history', { sessionId = id }, function(history)
        session.plan = history.plan
        status.draw()
      end, function() end)
    end)
  end
  sessions.clear()
  settle()
end

return M
