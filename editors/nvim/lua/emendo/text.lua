--- Buffers, strings and ranges, as the server sees them.
local api = vim.api

local M = {}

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

--- Makes a line fit for virtual text, a menu or a window bar.
---@param line string
---@return string
function M.printable(line)
  return (line:gsub('[%z\n\r]', ' '))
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

return M
