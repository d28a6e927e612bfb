--- The mappings of the chat's two buffers.
local chat = require('emendo.chat')
local events = require('emendo.events')
local permissions = require('emendo.chat.permissions')
local view = require('emendo.chat.view')

local M = {}

---@param buf integer
---@param modes string|string[]
---@param key string
---@param action string|fun()
---@param description string
local function map(buf, modes, key, action, description)
  vim.keymap.set(modes, key, action, { buffer = buf, desc = description })
end

--- Maps a key that does its usual job unless `applies()`.
---@param buf integer
---@param modes string|string[]
---@param key string
---@param applies fun(): boolean
---@param action string
---@param description string
local function map_if(buf, modes, key, applies, action, description)
  vim.keymap.set(modes, key, function()
    return applies() and ('<Cmd>lua %s<CR>'):format(action) or key
  end, { buffer = buf, desc = description, expr = true })
end

---@param buf integer
local function shared(buf)
  map(buf, 'n', 'q', view.close, 'Close the chat')
  map_if(buf, { 'n', 'i' }, '<C-c>', events.is_running, 'require("emendo.events").cancel()', 'Cancel the turn')
  map(buf, { 'n', 'i' }, '<S-Tab>', '<Cmd>Emendo mode<CR>', 'Next mode')
  for number = 1, 9 do
    map_if(buf, 'n', tostring(number), function()
      return permissions.has_choice(number)
    end, ('require("emendo.chat.permissions").answer(%d)'):format(number), 'Answer the permission request')
  end
end

---@param buf integer
function M.transcript(buf)
  shared(buf)
  map(buf, 'n', 'a', chat.apply_block, 'Apply the code block')
  map(buf, 'n', 'i', view.focus_prompt, 'Write a message')
end

---@param buf integer
function M.prompt(buf)
  shared(buf)
  map(buf, 'n', '<CR>', chat.submit, 'Send')
  map_if(buf, 'i', '<CR>', function()
    return vim.fn.pumvisible() == 0
  end, 'require("emendo.chat").submit()', 'Send')
  map_if(buf, 'i', '<Up>', function()
    return view.draft() == ''
  end, 'require("emendo.chat").recall()', 'Bring back the last message')
end

return M
