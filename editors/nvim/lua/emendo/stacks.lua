--- The hunks as they are drawn: where the server has stacked some, the stack stands for them.
local M = {}

---@class emendo.Stack: emendo.Hunk
---@field ids string[] Of all the hunks in it.

---@param hunks emendo.Hunk[]
---@return emendo.Stack[]
function M.of(hunks)
  local stacked, drawn = {}, {}
  for _, hunk in ipairs(hunks) do
    for _, id in ipairs(hunk.stack and hunk.stack.ids or {}) do
      stacked[id] = true
    end
  end
  for _, hunk in ipairs(hunks) do
    if hunk.stack or not stacked[hunk.id] then
      local stack = vim.tbl_extend('force', hunk, hunk.stack or { ids = { hunk.id } })
      stack.words = (hunk.stack or hunk).words
      table.insert(drawn, stack)
    end
  end
  return drawn
end

return M
