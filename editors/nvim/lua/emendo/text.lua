--- Buffers, strings and ranges, as the server sees them.
local api = vim.api

local M = {}

--- For a call or a task that has ended, by its status.
M.END_MARKS = { done = '✓ ', failed = '✗ ', cancelled = '⊘ ' }

---@param buf integer
---@return string
function M.newline(buf)
  return vim.bo[buf].fileformat == 'dos' and '\r\n' or '\n'
end

--- Whether the buffer holds no bytes, as opposed to one blank line.
---@param buf integer
---@return boolean
function M.is_empty(buf)
  return api.nvim_buf_line_count(buf) == 1
    and api.nvim_buf_get_lines(buf, 0, 1, true)[1] == ''
    and api.nvim_buf_call(buf, vim.fn.wordcount).bytes == 0
end

---@param buf integer
---@return boolean
function M.has_final_newline(buf)
  return vim.bo[buf].endofline and not M.is_empty(buf)
end

local lpeg = vim.lpeg
local P, R, tail = lpeg.P, lpeg.R, lpeg.R('\128\191')
local three = P('\224') * R('\160\191') + P('\237') * R('\128\159') + R('\225\236', '\238\239') * tail
local four = P('\240') * R('\144\191') + R('\241\243') * tail + P('\244') * R('\128\143')
local character = R('\0\127') + (R('\194\223') + three + four * tail) * tail
local scrubber = lpeg.Cs((P('\r\n') + (character - P('\r')) + P(1) / '?') ^ 0)

--- Masks what a line may hold in Neovim but not in LSP: bytes that are not UTF-8, and a lone carriage return.
---@param text string
---@return string
function M.valid(text)
  return scrubber:match(text)
end

---@param buf integer
---@return string
function M.whole(buf)
  local newline = M.newline(buf)
  local lines = api.nvim_buf_get_lines(buf, 0, -1, true)
  return M.valid(table.concat(lines, newline) .. (M.has_final_newline(buf) and newline or ''))
end

--- Takes JSON's nulls out of a message, as Neovim 0.11 does by itself.
---@generic T
---@param value T
---@return T
function M.without_nulls(value)
  if type(value) == 'table' then
    for key, item in pairs(value) do
      value[key] = M.without_nulls(item)
    end
  elseif value == vim.NIL then
    return nil
  end
  return value
end

---@param lines string[]
---@return string
function M.joined(lines)
  return lines[1] and table.concat(lines, '\n') .. '\n' or ''
end

--- Splits text for display. A final newline adds no line.
---@param text string
---@return string[]
function M.lines(text)
  local lines = vim.split(text, '\r?\n')
  if lines[#lines] == '' then
    table.remove(lines)
  end
  return lines
end

local diff = vim.tbl_get(vim.text, 'diff') or vim.diff

--- The lines that differ, as old start, old count, new start, new count. They count from 1, and an empty span
--- starts at the line before it.
---@param old string
---@param new string
---@return integer[][]
function M.diff(old, new)
  return diff(old, new, { result_type = 'indices' }) --[[@as integer[][] ]]
end

--- Makes a line fit for virtual text, a menu or a window bar.
---@param line string
---@return string
function M.printable(line)
  return (line:gsub('[%z\n\r]', ' '))
end

--- One line, of at most this many columns.
---@param line string
---@param columns integer
---@return string
function M.clipped(line, columns)
  line = M.printable(line)
  if vim.fn.strwidth(line) <= columns then
    return line
  end
  line = vim.fn.slice(line, 0, columns)
  while line ~= '' and vim.fn.strwidth(line) >= columns do
    line = vim.fn.slice(line, 0, -1)
  end
  return line .. '…'
end

--- One line, of at most this many columns, with the middle left out: the end of a path says the most.
---@param line string
---@param columns integer
---@return string
function M.elided(line, columns)
  line, columns = M.printable(line), math.max(columns, 8)
  if vim.fn.strwidth(line) <= columns then
    return line
  end
  local head = M.clipped(line, math.floor(columns / 2))
  local room = columns - vim.fn.strwidth(head)
  local ending = vim.fn.slice(line, -room)
  while vim.fn.strwidth(ending) > room do
    ending = vim.fn.slice(ending, 1)
  end
  return head .. ending
end

--- Joins the parts that are not empty.
---@param parts string[]
---@return string
function M.dotted(parts)
  return table.concat(
    vim.tbl_filter(function(part)
      return part ~= ''
    end, parts),
    ' · '
  )
end

---@param text string
---@return string
function M.without_blank_ends(text)
  local last = #text
  while text:find('^%s', last) and last > 0 do
    last = last - 1
  end
  return text:sub(#(text:match('^%s*\n') or '') + 1, last)
end

--- Pads each cell to the width of its column. A Chinese character takes two.
---@param rows string[][]
---@return string[][]
function M.aligned(rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, vim.fn.strwidth(cell))
    end
  end
  return vim.tbl_map(function(row)
    local padded = {}
    for column, cell in ipairs(row) do
      padded[column] = cell .. (' '):rep(widths[column] - vim.fn.strwidth(cell))
    end
    return padded
  end, rows)
end

--- Code points that draw nothing, pass for a space or reorder their neighbours.
local hidden = {
  { 0x7F, 0xA0 },
  { 0xAD },
  { 0x34F },
  { 0x61C },
  { 0x115F, 0x1160 },
  { 0x1680 },
  { 0x17B4, 0x17B5 },
  { 0x180B, 0x180F },
  { 0x2000, 0x200F },
  { 0x2028, 0x202F },
  { 0x205F, 0x206F },
  { 0x3164 },
  { 0xFE00, 0xFE0F },
  { 0xFEFF },
  { 0xFFA0 },
  { 0xFFF0, 0xFFFB },
  { 0x1BCA0, 0x1BCA3 },
  { 0x1D173, 0x1D17A },
  { 0xE0000, 0xE0FFF },
}

--- Text in which every character can be seen.
---@param text string
---@return string
function M.literal(text)
  text = text:gsub('[%z\1-\8\11-\31]', function(control)
    return '^' .. string.char(control:byte() + 64)
  end)
  return (
    text:gsub('[\127\194-\244][\128-\191]*', function(bytes)
      local code = vim.fn.char2nr(bytes)
      for _, range in ipairs(hidden) do
        if code >= range[1] and code <= range[#range] then
          return ('<U+%04X>'):format(code)
        end
      end
    end)
  )
end

--- One line in which every character can be seen.
---@param words string
---@return string
function M.label(words)
  return M.printable(M.literal(words))
end

--- What a command printed, without its colour codes or the text that a carriage return wrote over.
---@param output string
---@return string[]
function M.output_lines(output)
  output = output:gsub('\27%[[0-?]*[ -/]*[@-~]', '')
  if output:find('\r', 1, true) then
    output = output:gsub('[^\n]+', function(line)
      return (line:gsub('\r+$', ''):gsub('^.*\r', ''))
    end)
  end
  return M.lines(M.literal(output))
end

--- The rows that a range touches, with the last exclusive.
---@param range lsp.Range
---@return integer first
---@return integer last
function M.rows(range)
  local last = range['end']
  local is_empty = vim.deep_equal(range.start, last)
  return range.start.line, last.line + ((last.character > 0 and not is_empty) and 1 or 0)
end

--- The range of the rows `first` to `last`, exclusive.
---@param first integer
---@param last integer
---@return lsp.Range
function M.range(first, last)
  return { start = { line = first, character = 0 }, ['end'] = { line = last, character = 0 } }
end

--- Whether a file that starts so is a document or a picture.
---@param head string
---@return boolean
function M.is_binary(head)
  local is_utf16 = head:find('^\255\254') or head:find('^\254\255')
  return not is_utf16 and (head:find('\0', 1, true) or head:find('^%%PDF%-')) ~= nil
end

return M
