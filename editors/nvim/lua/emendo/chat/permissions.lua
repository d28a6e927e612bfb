--- Permission requests, shown one at a time at the end of the chat.
local client = require('emendo.client')
local transcript = require('emendo.chat.transcript')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = { on = {} }

---@type emendo.Permission[]
local waiting = {}

local function draw()
  local request = waiting[1]
  if not request then
    return transcript.set_live('permission', nil)
  end
  local lines = { request.title, vim.trim(request.detail), '' }
  for number, choice in ipairs(request.choices) do
    table.insert(lines, ('[%d] %s'):format(number, choice.label))
  end
  table.insert(lines, 'Press a number in Normal mode.')
  transcript.set_live('permission', { style = 'permission', text = table.concat(lines, '\n') })
end

---@param request emendo.Permission
function M.on.permission_request(request)
  table.insert(waiting, request)
  draw()
  if not view.has_focus() then
    ui.warn('Waiting for your permission. Run :Emendo answer.')
  end
end

---@param event { id: string }
function M.on.permission_resolved(event)
  waiting = vim.tbl_filter(function(request)
    return request.id ~= event.id
  end, waiting)
  draw()
end

---@param number integer
---@return boolean
function M.has_choice(number)
  return waiting[1] ~= nil and waiting[1].choices[number] ~= nil
end

---@param request emendo.Permission
---@param number integer
local function send(request, number)
  client.request('emendo/answer', { id = request.id, choice = request.choices[number].id })
end

---@param number integer
function M.answer(number)
  send(waiting[1], number)
end

--- Answers from any window, through a menu.
function M.pick()
  local request = waiting[1]
  if not request then
    return ui.notify('Nothing is waiting for an answer.')
  end
  -- A menu's title has no room for all that is being approved.
  view.open()
  vim.cmd.redraw()
  vim.ui.select(request.choices, {
    prompt = request.title,
    format_item = function(choice)
      return choice.label
    end,
  }, function(_, number)
    if number then
      send(request, number)
    end
  end)
end

function M.clear()
  waiting = {}
  draw()
end

return M
