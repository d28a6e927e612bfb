--- Hunks that rewrite one another are reviewed as one change: the original lines against the latest.
local text = require('emendo.text')

local M = {}

---@class emendo.Stack: emendo.Hunk
---@field ids string[] Of all the hunks in it.

---@alias emendo.Pile { top: emendo.Hunk, ids: string[], first: integer, last: integer, old: string[], new: string[] }

--- Hunks are numbered in the order in which they were made.
---@param hunk emendo.Hunk
---@return number
local function number(hunk)
  return tonumber(hunk.id:match('%d+$')) or 0
end

--- Joins `pile` to the later ones, if taking those back would leave exactly the lines that it wrote.
---@param pile emendo.Pile
---@param later emendo.Pile[] In file order.
---@param line_at fun(row: integer): string?
---@return emendo.Pile?
local function joined(pile, later, line_at)
  local first, last = math.min(pile.first, later[1].first), math.max(pile.last, later[#later].last)
  -- `before` is the rows with the later piles taken back. `parts` has those piles, and the index of each line between.
  local before, parts, row = {}, {}, first
  ---@param stop integer
  local function take_own(stop)
    for at = row, stop - 1 do
      table.insert(before, line_at(at) or false)
      table.insert(parts, #before)
    end
  end
  for _, other in ipairs(later) do
    take_own(other.first)
    vim.list_extend(before, other.old)
    table.insert(parts, other)
    row = other.last
  end
  take_own(last)

  -- Only a pile at either end can reach beyond these lines, and it must have rewritten some of them.
  local most_before = later[1].first <= pile.first and math.max(#later[1].old - 1, 0) or 0
  local most_after = later[#later].last >= pile.last and math.max(#later[#later].old - 1, 0) or 0
  for skip = math.max(#before - #pile.new - most_after, 0), math.min(#before - #pile.new, most_before) do
    local fits = true
    for index, line in ipairs(pile.new) do
      fits = fits and (before[skip + index] or line) == line
    end
    if fits then
      local old, new, ids, top = vim.list_slice(before, 1, skip), {}, { pile.top.id }, later[1].top
      vim.list_extend(vim.list_extend(old, pile.old), before, skip + #pile.new + 1)
      for _, part in ipairs(parts) do
        vim.list_extend(new, type(part) == 'table' and part.new or { pile.new[part - skip] })
      end
      for _, other in ipairs(later) do
        vim.list_extend(ids, other.ids)
        top = other.top.conflict and other.top or top
      end
      return { top = top, ids = ids, first = first, last = last, old = old, new = new }
    end
  end
end

--- Puts `pile` under those that rewrote it. One that merely lies next to it is left out.
---@param pile emendo.Pile
---@param piles emendo.Pile[] In file order.
---@param line_at fun(row: integer): string?
local function put_under(pile, piles, line_at)
  local touching = vim.tbl_filter(function(other)
    local touches = other.first <= pile.last and pile.first <= other.last
    return touches and other.top.state == 'applied' and number(other.top) > number(pile.top)
  end, piles)
  for _, trim in ipairs({ { 1, 1 }, { 1, 0 }, { 0, 1 }, { 0, 0 } }) do
    local later = vim.list_slice(touching, 1 + trim[1], #touching - trim[2])
    local leaves_out_its_own = (trim[1] == 1 and touching[1] and touching[1].last > pile.first)
      or (trim[2] == 1 and touching[1] and touching[#touching].first < pile.last)
    local whole = later[1] and not leaves_out_its_own and joined(pile, later, line_at)
    if whole then
      for index = #piles, 1, -1 do
        if piles[index] == later[1] then
          piles[index] = whole
        elseif piles[index] == pile or vim.list_contains(later, piles[index]) then
          table.remove(piles, index)
        end
      end
      return
    end
  end
end

---@param pile emendo.Pile
---@return emendo.Stack
local function stack_of(pile)
  local stack = vim.tbl_extend('force', pile.top, { ids = pile.ids })
  if #pile.ids > 1 then
    -- The marked words are those that differ from the last draft.
    stack.range, stack.words = text.range(pile.first, pile.last), nil
    stack.oldText, stack.newText = text.joined(pile.old), text.joined(pile.new)
  end
  return stack
end

---@param hunks emendo.Hunk[] In file order.
---@param buf integer? If it holds the text that the ranges are for.
---@return emendo.Stack[]
function M.of(hunks, buf)
  ---@param row integer
  local function line_at(row)
    return buf and vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1]
  end
  ---@type emendo.Pile[]
  local piles = vim.tbl_map(function(hunk)
    local first, last = text.rows(hunk.range)
    local old, new = text.lines(hunk.oldText), text.lines(hunk.newText)
    return { top = hunk, ids = { hunk.id }, first = first, last = last, old = old, new = new }
  end, hunks)
  local buried = vim.tbl_filter(function(pile)
    return pile.top.state == 'applied' and pile.top.conflict and #pile.new > 0
  end, piles)
  table.sort(buried, function(a, b)
    return number(a.top) > number(b.top)
  end)
  for _, pile in ipairs(buried) do
    put_under(pile, piles, line_at)
  end
  return vim.tbl_map(stack_of, piles)
end

return M
