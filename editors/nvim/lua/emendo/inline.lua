--- Turns that only yield hunks: inline edits, revisions, and code blocks applied from the chat.
local client = require('emendo.client')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = { on = {} }

--- The running turns, by session.
---@type table<string, { target: emendo.Target?, instruction: string? }>
local turns = {}
--- Sessions whose turn ended before its request was answered, and whether it went well.
---@type table<string, boolean>
local ended = {}
--- The instruction of an edit that failed, offered again at the next.
---@type string?
local unfinished
--- The instruction that `.` repeats. Empty while the operator has yet to ask for one.
local repeated = ''

---@param turn { target: emendo.Target?, instruction: string? }
---@param succeeded boolean
local function finish(turn, succeeded)
  if turn.target then
    turn.target:release()
  end
  if turn.instruction then
    unfinished = not succeeded and turn.instruction or nil
  end
end

---@param method string
---@param params table
---@param target emendo.Target?
---@param instruction string? The user's own words.
local function start(method, params, target, instruction)
  local turn = { target = target, instruction = instruction }
  if target then
    target:set_status(instruction or tr('Applying…', '正在应用…'))
  end
  client.request(method, params, function(started)
    if started.command then
      finish(turn, true)
      require('emendo.chat').open(nil, started.command)
    elseif ended[started.sessionId] == nil then
      turns[started.sessionId] = turn
    else
      finish(turn, ended[started.sessionId])
    end
  end, function(message)
    finish(turn, false)
    ui.warn(message)
  end)
end

--- The rows of those of a buffer's hunks that a filter may mean.
---@param filter table
---@param buf integer
---@return emendo.Target?
local function rows_of(filter, buf)
  local chosen = vim.tbl_filter(function(drawn)
    return not filter.hunkIds or vim.list_contains(filter.hunkIds, drawn.hunk.id)
  end, require('emendo.hunks').list(buf))
  local last = chosen[#chosen]
  return last and require('emendo.target').new(buf, chosen[1].first, math.max(last.last, last.first + 1))
end

--- Has hunks made again. With an empty instruction it asks for one.
---@param filter table
---@param buf integer
---@param instruction string
function M.revise(filter, buf, instruction)
  if instruction == '' then
    return vim.ui.input({ prompt = tr('Revise how? ', '如何调整：') }, function(answer)
      if answer and answer:find('%S') then
        M.revise(filter, buf, answer)
      end
    end)
  end
  repeated = instruction
  start(
    'emendo/revise',
    vim.tbl_extend('error', filter, { instruction = instruction }),
    rows_of(filter, buf),
    instruction
  )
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
