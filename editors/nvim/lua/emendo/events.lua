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
  question = 'emendo.chat.permissions',
  permission_resolved = 'emendo.chat.permissions',
  progress = 'emendo.chat.status',
  buttons_updated = 'emendo.chat.status',
  voice_updated = 'emendo.voice',
}

--- The `User` autocommands, after "Emendo".
local announcements = {
  turn_started = 'TurnStarted',
  assistant_done = 'TurnEnded',
  assistant_error = 'TurnEnded',
  permission_request = 'Waiting',
  question = 'Waiting',
  plan_updated = 'Plan',
  tasks_updated = 'Tasks',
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
  local name = announcements[event.type]
  if name == 'TurnEnded' or name == 'Tasks' then
    local servers = package.loaded['emendo.servers']
    if servers and not next(running) and not require('emendo.chat.sessions').is_any_working() then
      servers.release()
    end
  end
  if name and owner == 'emendo.inline' then
    require('emendo.chat.status').announce()
  end
  if name then
    require('emendo.ui').announce(name, event)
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
  return #in_sight() > 0 or require('emendo.chat.status').is_connecting()
end

--- With no turn running, it stops the tasks of the session that is shown.
function M.cancel()
  local client, sessions = require('emendo.client'), in_sight()
  if require('emendo.chat.status').is_connecting() then
    return client.request('emendo/command', { text = '/connect cancel' })
  end
  for _, session in ipairs(sessions[1] and sessions or { require('emendo.chat.sessions').current }) do
    client.request('emendo/cancel', { sessionId = session })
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
