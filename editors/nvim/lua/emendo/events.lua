--- Hands each event to the part that shows it, and knows which turns are running.
local M = {}

--- The kind of turn that each busy session is in.
---@type table<string, 'chat'|'edit'|'compact'>
local running = {}

local owners = {
  changes_updated = 'emendo.hunks',
  edit_preview = 'emendo.preview',
  edit_preview_end = 'emendo.preview',
  permission_request = 'emendo.chat.permissions',
  permission_resolved = 'emendo.chat.permissions',
}

---@param event emendo.Event
function M.dispatch(event)
  if event.type == 'turn_started' then
    running[event.sessionId] = event.kind
  end
  local owner = owners[event.type] or (running[event.sessionId] == 'edit' and 'emendo.inline')
  if event.type == 'assistant_done' or event.type == 'assistant_error' then
    running[event.sessionId] = nil
  end
  local handler = owner and require(owner).on[event.type] or not owner and require('emendo.chat').take
  if handler then
    handler(event)
  end
end

--- The sessions of the turns that the user can see: the chat's, and inline edits.
---@return string[]
local function in_sight()
  return vim.tbl_filter(function(session)
    return running[session] == 'edit' or session == require('emendo.chat.sessions').current
  end, vim.tbl_keys(running))
end

---@return boolean
function M.is_running()
  return #in_sight() > 0
end

function M.cancel()
  for _, session in ipairs(in_sight()) do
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
  require('emendo.chat').clear()
end

return M
