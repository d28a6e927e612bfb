--- Hands each event to the part that shows it, and knows which turns are running.
local M = {}

--- The kind of turn that each busy session is in.
---@type table<string, 'chat'|'edit'>
local running = {}

local owners = {
  changes_updated = 'emendo.hunks',
  edit_preview = 'emendo.preview',
  edit_preview_end = 'emendo.preview',
  permission_request = 'emendo.chat.permissions',
  permission_resolved = 'emendo.chat.permissions',
  permission_status = 'emendo.chat',
}

---@param event emendo.Event
function M.dispatch(event)
  if event.type == 'turn_started' then
    running[event.sessionId] = event.kind
    require('emendo.hunks').note_turn(event.turnId)
  end
  local owner = owners[event.type] or (running[event.sessionId] == 'chat' and 'emendo.chat' or 'emendo.inline')
  if event.type == 'assistant_done' or event.type == 'assistant_error' then
    running[event.sessionId] = nil
  end
  local handler = require(owner).on[event.type]
  if handler then
    handler(event)
  end
end

---@return boolean
function M.is_running()
  return next(running) ~= nil
end

--- Cancels every running turn.
function M.cancel()
  for session in pairs(running) do
    require('emendo.client').request('emendo/cancel', { sessionId = session })
  end
end

--- Ends what a server that is gone left unfinished.
---@param reason string
function M.abandon(reason)
  for session in pairs(running) do
    M.dispatch({ type = 'assistant_error', sessionId = session, message = reason })
  end
  for _, owner in pairs(owners) do
    require(owner).clear()
  end
end

return M
