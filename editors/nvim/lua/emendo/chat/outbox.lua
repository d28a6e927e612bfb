--- What the user has entered goes out one at a time, since each answer can change the session that the next is for.
local M = {}

---@class emendo.Entry
---@field text string
---@field steer? boolean
---@field run fun(done: fun())
---@field take_back fun()

---@type emendo.Entry[]
local entries = {}

local function run_first()
  require('emendo.chat.status').draw()
  if entries[1] then
    entries[1].run(function()
      table.remove(entries, 1)
      run_first()
    end)
  end
end

---@param entry emendo.Entry
function M.add(entry)
  table.insert(entries, entry)
  if #entries == 1 then
    return run_first()
  end
  require('emendo.chat.status').draw()
end

--- The one whose answer is awaited.
---@return emendo.Entry?
function M.first()
  return entries[1]
end

---@return emendo.Entry[]
function M.waiting()
  return vim.list_slice(entries, 2)
end

--- Takes back the latest that waits, and returns whether there was one.
---@return boolean
function M.withdraw()
  local entry = #entries > 1 and table.remove(entries)
  if entry then
    entry.take_back()
  end
  return entry ~= false
end

return M
