--- Finds the words that differ between the two sides of a hunk.
local text = require('emendo.text')

local M = {}

local MAX_BYTES = 20000
--- Where more of a hunk than this has changed, marking words only adds noise.
local MAX_CHANGED_SHARE = 0.7

local lpeg = vim.lpeg
local word = (lpeg.R('az', 'AZ', '09') + '_') ^ 1 + lpeg.S(' \t') ^ 1 + lpeg.P(1) * lpeg.R('\128\191') ^ 0
local splitter = lpeg.Ct(lpeg.C(word) ^ 0)

--- For each line, from where to where it differs: in bytes from 0, with the end exclusive.
---@alias emendo.Spans table<integer, [integer, integer][]?>

---@param lines string[]
---@return string words One a line.
---@return { line: integer, from: integer, to: integer }[] places
local function split(lines)
  local words, places = {}, {}
  for number, line in ipairs(lines) do
    local column = 0
    for _, found in ipairs(splitter:match(line)) do
      table.insert(words, found)
      table.insert(places, { line = number, from = column, to = column + #found })
      column = column + #found
    end
    table.insert(words, '')
    table.insert(places, { line = number, from = column, to = column })
  end
  return table.concat(words, '\n') .. '\n', places
end

---@param spans emendo.Spans
---@param places { line: integer, from: integer, to: integer }[]
---@return integer bytes
local function add(spans, places)
  local bytes = 0
  for _, place in ipairs(places) do
    local line = spans[place.line] or {}
    -- Two changes with one character between them read better as one.
    if line[1] and place.from <= line[#line][2] + 1 then
      line[#line][2] = place.to
    elseif place.to > place.from then
      table.insert(line, { place.from, place.to })
    end
    spans[place.line], bytes = line, bytes + place.to - place.from
  end
  return bytes
end

--- The diff may match a new line's indentation in place of the next line's, which then passes for changed.
---@param spans emendo.Spans
---@param lines string[]
---@param others string[] The other side.
local function spare_indentation(spans, lines, others)
  local known = {}
  for _, line in ipairs(others) do
    known[line:match('^%s*')] = true
  end
  for number, line in pairs(spans) do
    local indent = lines[number]:match('^%s*')
    if line[1] and line[1][1] < #indent and known[indent] then
      line[1][1] = #indent
      if line[1][2] <= #indent then
        table.remove(line, 1)
      end
    end
  end
end

---@param old string[]
---@param new string[]
---@return emendo.Spans old
---@return emendo.Spans new
function M.changed(old, new)
  local sizes, spans, changed = { #table.concat(old), #table.concat(new) }, { {}, {} }, { 0, 0 }
  if math.min(unpack(sizes)) == 0 or sizes[1] + sizes[2] > MAX_BYTES then
    return {}, {}
  end
  local old_words, old_places = split(old)
  local new_words, new_places = split(new)
  local changes = text.diff(old_words, new_words)
  for _, change in ipairs(changes) do
    for side, places in ipairs({ old_places, new_places }) do
      local first, count = change[2 * side - 1], change[2 * side]
      changed[side] = changed[side] + add(spans[side], vim.list_slice(places, first, first + count - 1))
    end
  end
  if math.min(changed[1] / sizes[1], changed[2] / sizes[2]) > MAX_CHANGED_SHARE then
    return {}, {}
  end
  spare_indentation(spans[1], old, new)
  spare_indentation(spans[2], new, old)
  -- A line that is wholly new or gone has its colour already.
  for side, lines in ipairs({ old, new }) do
    for number, line in pairs(spans[side]) do
      if #line == 1 and line[1][1] <= #lines[number]:match('^%s*') and line[1][2] == #lines[number] then
        spans[side][number] = nil
      end
    end
  end
  return spans[1], spans[2]
end

return M
