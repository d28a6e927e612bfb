--- Permission requests and questions, shown one at a time at the end of the chat.
local api = vim.api
local client = require('emendo.client')
local sessions = require('emendo.chat.sessions')
local text = require('emendo.text')
local transcript = require('emendo.chat.transcript')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')
local tr = require('emendo.locale').tr

local M = { on = {} }

--- Numbers answer a new request once no key has come for this long. Until then they are meant for something else.
local GUARD_MS = 600
local LONG_LINES = 10

---@class emendo.Question: emendo.Permission
---@field act? fun(choice: string) Takes the answer in place of the server.
---@field origin? integer The window to go back to.

local namespace = api.nvim_create_namespace('emendo.permissions')
local guard = assert(vim.uv.new_timer())
---@type emendo.Question[]
local waiting = {}
local ready = false

function M.draw()
  local request = waiting[1]
  if not request then
    return transcript.set_live('permission', nil)
  end
  local passages = {}
  local function add(words, group, about)
    table.insert(passages, { style = 'permission', text = words, group = group, about = about })
  end
  if request.sessionId and request.sessionId ~= sessions.current then
    local name = text.literal(sessions.name(request.sessionId))
    add(tr('Another session asks (%s):', '另一个会话（%s）请求：', name), 'EmendoMuted')
  end
  add(text.literal(request.title), 'EmendoPermission')
  local detail = text.lines(text.literal(request.detail))
  if #detail > LONG_LINES then
    add(tr('The choices are below these %d lines.', '选项在这 %d 行之后。', #detail), 'EmendoMuted')
  end
  if detail[1] then
    local style = request.type == 'question' and 'permission' or 'detail'
    table.insert(passages, { style = style, text = table.concat(detail, '\n') })
  end
  add('')
  for number, choice in ipairs(request.choices) do
    local label = text.label(choice.label) .. (choice.prompt and '…' or '')
    local advice = choice.recommended and tr(' (recommended)', '（推荐）') or ''
    add(('[%d] %s%s'):format(number, label, advice), choice.recommended and 'EmendoDone' or nil, { choice = number })
  end
  add(
    ready and tr('Press a number in Normal mode, or send it.', '在普通模式下按数字键，或发送该数字。')
      or '',
    'EmendoMuted'
  )
  transcript.set_live('permission', passages)
end

local function restart_guard()
  guard:start(
    GUARD_MS,
    0,
    vim.schedule_wrap(function()
      if not guard:is_active() then
        vim.on_key(nil, namespace)
        ready = true
        M.draw()
      end
    end)
  )
end

---@param requests emendo.Question[]
local function set_waiting(requests)
  local before = waiting[1]
  waiting = requests
  if waiting[1] == before then
    return
  end
  -- What the user called for takes nobody by surprise.
  ready = waiting[1] ~= nil and waiting[1].act ~= nil
  if waiting[1] and not ready then
    vim.on_key(restart_guard, namespace)
    restart_guard()
    if not view.has_focus() then
      ui.warn(
        waiting[1].type == 'question'
            and tr(
              'The model has a question. Run :Emendo answer.',
              '模型有问题要问，请运行 :Emendo answer。'
            )
          or tr(
            'Waiting for your permission. Run :Emendo answer.',
            '正在等待你的许可，请运行 :Emendo answer。'
          )
      )
    end
  end
  transcript.note_request()
  M.draw()
  require('emendo.chat.status').announce()
end

---@return boolean
function M.is_waiting()
  return waiting[1] ~= nil
end

---@param request emendo.Permission
function M.on.permission_request(request)
  set_waiting(vim.list_extend(vim.list_slice(waiting), { request }))
end

M.on.question = M.on.permission_request

---@param event { id: string }
function M.on.permission_resolved(event)
  set_waiting(vim.tbl_filter(function(request)
    return request.id ~= event.id
  end, waiting))
end

--- Asks something that the user called for, ahead of the server's requests.
---@param question emendo.Question
function M.ask(question)
  M.on.permission_resolved(question)
  set_waiting({ question, unpack(waiting) })
  M.focus()
end

--- While the choices are out of sight, a number is a count for moving through the request.
---@param number integer
---@return boolean
function M.has_choice(number)
  return ready and waiting[1] ~= nil and waiting[1].choices[number] ~= nil and view.shows_end()
end

---@param number integer
function M.answer(number)
  local request = waiting[1]
  local choice = request.choices[number]
  ---@param words string?
  local function send(words)
    if request.origin and api.nvim_win_is_valid(request.origin) then
      api.nvim_set_current_win(request.origin)
    end
    M.on.permission_resolved(request)
    if request.act then
      request.act(choice.id)
    else
      client.request('emendo/answer', { id = request.id, choice = choice.id, text = words })
    end
  end
  if not choice.prompt then
    return send()
  end
  vim.ui.input({ prompt = choice.prompt .. ' ' }, function(words)
    if words and words:find('%S') then
      send(words)
    end
  end)
end

--- Goes to the request, since a menu has no room for all that is being approved. The answer goes back.
function M.focus()
  if not waiting[1] then
    return ui.notify(tr('Nothing is waiting for an answer.', '没有等待回答的请求。'))
  end
  waiting[1].origin = api.nvim_get_current_win()
  view.focus_transcript()
end

function M.clear()
  set_waiting({})
end

return M
