--- A buffer as it would be with none of its hunks, and with them all, and where the hunks are in each.
local api = vim.api
local client = require('emendo.client')
local hunks = require('emendo.hunks')
local text = require('emendo.text')

local M = {}

---@alias emendo.Side 'before'|'after'

--- Where rows have gone, with what was added at their edges.
---@param changes integer[][] From `text.diff`.
---@param first integer
---@param last integer Exclusive.
---@return integer first
---@return integer last
local function moved(changes, first, last)
  local new_first, new_last = first, last
  for _, change in ipairs(changes) do
    local old_start, new_start = change[1] - math.min(change[2], 1), change[3] - math.min(change[4], 1)
    local old_end, new_end = old_start + change[2], new_start + change[4]
    if last <= old_start and last < old_end then
      break
    end
    if first > old_start then
      new_first = first < old_end and new_start or new_end + first - old_end
    end
    new_last = new_end + math.max(last - old_end, 0)
  end
  return new_first, new_last
end

--- The buffer's hunks, at their rows in one of its sides.
---@param buf integer
---@param lines string[]
---@return emendo.Drawn[]
function M.hunks(buf, lines)
  local changes = text.diff(text.joined(text.lines(text.whole(buf))), text.joined(lines))
  local list = hunks.list(buf)
  for _, drawn in ipairs(list) do
    drawn.first, drawn.last = moved(changes, drawn.first, drawn.last)
  end
  return list
end

---@param buf integer
---@param on_texts fun(texts: table<emendo.Side, string>)
function M.get(buf, on_texts)
  local tick = vim.b[buf].changedtick
  client.request('emendo/sides', { uri = vim.uri_from_bufnr(buf), pending = true }, function(texts)
    if not api.nvim_buf_is_loaded(buf) then
      return
    elseif vim.b[buf].changedtick ~= tick then
      return M.get(buf, on_texts)
    end
    on_texts(texts)
  end)
end

return M
