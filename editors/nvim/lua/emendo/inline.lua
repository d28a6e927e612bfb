--- Turns that only yield hunks: inline edits, and code blocks applied from the chat.
local client = require('emendo.client')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = { on = {} }

--- The running turns, by session.
---@type table<string, { target: emendo.Target, instruction: string? }>
local turns = {}
--- Sessions whose turn ended before its request was answered, and whether it went well.
---@type table<string, boolean>
local ended = {}
--- The instruction of an edit that failed, offered again at the next.
---@type string?
local unfinished
--- The instruction that `.` repeats. Empty while the operator has yet to ask for one.
local repeated = ''

---@param turn { target: emendo.Target, instruction: string? }
---@param succeeded boolean
local function finish(turn, succeeded)
  turn.target:release()
  if turn.instruction then
    unfinished = not succeeded and turn.instruction or nil
  end
end

---@param method string
---@param params table
---@param target emendo.Target
---@param instruction string? The user's own words.
local function start(method, params, target, instruction)
  local turn = { target = target, instruction = instruction }
  target:set_status(instruction or tr('Applying…', '正在应用…'))
  client.request(method, params, function(started)
    if ended[started.sessionId] == nil then
      turns[started.sessionId] = turn
    else
      finish(turn, ended[started.sessionId])
    end
  end, function(message)
    finish(turn, false)
    ui.warn(message)
  end)
end

---@param target emendo.Target Where the hunks are.
---@param ids string[]
---@param instruction string
function M.revise(target, ids, instruction)
  repeated = instruction
  start('emendo/revise', { hunkIds = ids, instruction = instruction }, target, instruction)
end

--- Rewrites the target. With an empty instruction it asks for one.
---@param target emendo.Target
---@param instruction string
function M.edit(target, instruction)
  ---@param answer string?
  local function run(answer)
    local selection = target:selection()
    if selection and answer and answer:find('%S') then
      repeated = answer
      start('emendo/edit', { uri = selection.uri, range = selection.range, instruction = answer }, target, answer)
    else
      target:release()
    end
  end
  if instruction ~= '' then
    return run(instruction)
  end
  vim.cmd.redraw()
  vim.ui.input({ prompt = tr('Edit %s: ', '修改 %s：', target:name()), default = unfinished }, run)
end

--- Returns the keys that start the operator.
---@return string
function M.operator()
  repeated, vim.o.operatorfunc = '', "v:lua.require'emendo.inline'.operate"
  return 'g@'
end

--- For 'operatorfunc'.
function M.operate()
  local target = require('emendo.target').here(vim.fn.line("'[") - 1, vim.fn.line("']"))
  if target then
    M.edit(target, repeated)
  end
end

--- Merges a code block into the target's file.
---@param target emendo.Target
---@param code string
function M.apply(target, code)
  start('emendo/apply', { uri = vim.uri_from_bufnr(target.buf), code = code }, target)
end

---@param session string
---@param succeeded boolean
local function on_end(session, succeeded)
  if turns[session] then
    finish(turns[session], succeeded)
    turns[session] = nil
  else
    ended[session] = succeeded
  end
end

---@param event emendo.Event
function M.on.notice(event)
  ui.notify(event.text)
end

---@param event emendo.Event
function M.on.assistant_done(event)
  on_end(event.sessionId, event.stopReason == 'end')
end

---@param event emendo.Event
function M.on.assistant_error(event)
  on_end(event.sessionId, false)
  ui.warn(event.message)
end

return M
