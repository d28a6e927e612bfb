--- Makes Markdown easy to read as it is.
local fence = require('emendo.chat.fence')
local text = require('emendo.text')

local M = {}

---@param line string
---@return string[]
local function cells(line)
  local found = vim.fn.split(text.printable(line):sub(2, -2), [[\\\@<!|]], true)
  return vim.tbl_map(vim.trim, found)
end

--- A table with its columns lined up. One that would wrap becomes a list, with an item for each row.
---@param rows string[][] The head, the rule and the body.
---@param width integer
---@return string[]
local function table_lines(rows, width)
  rows[2] = rows[2] and vim.tbl_map(function()
    return '-'
  end, rows[2])
  local lines = vim.tbl_map(function(row)
    return '| ' .. table.concat(row, ' | ') .. ' |'
  end, text.aligned(rows))
  if #lines < 3 or vim.fn.strwidth(lines[1]) <= width then
    lines[2] = lines[2] and lines[2]:gsub(' ', '-')
    return lines
  end
  return vim.tbl_map(function(row)
    local named = {}
    for column = 2, #row do
      table.insert(named, (rows[1][column] or '') .. ' ' .. row[column])
    end
    return ('- %s\n  %s'):format(row[1], table.concat(named, ' · '))
  end, vim.list_slice(rows, 3))
end

---@param markdown string
---@return boolean
function M.may_have_table(markdown)
  return markdown:find('\n|', 1, true) ~= nil
end

---@param markdown string
---@param width integer
---@return string
function M.fit_tables(markdown, width)
  if not M.may_have_table(markdown) then
    return markdown
  end
  local lines, blocks, rows, fitted = vim.split(markdown, '\r?\n'), {}, {}, {}
  for index = 1, #lines + 1 do
    local line = lines[index] or ''
    fence.scan(blocks, index, line)
    local is_code = blocks[1] and not blocks[#blocks].last
    local starts_table = not rows[1] and (lines[index + 1] or ''):find('^|[ :|-]+$')
    if not is_code and (rows[1] or starts_table) and line:find('^|.*|%s*$') then
      table.insert(rows, cells(vim.trim(line)))
    else
      if rows[1] then
        vim.list_extend(fitted, table_lines(rows, width))
        rows = {}
      end
      fitted[#fitted + 1] = lines[index]
    end
  end
  return table.concat(fitted, '\n')
end

--- Whether what parses as markup at a byte is part of a bare path, as in `C:\a\.env` and `__init__.py`.
---@param line string
---@param at integer From 1.
---@return boolean
function M.is_in_path(line, at)
  local pattern = '^[%w_./\\:*\128-\255-]*'
  local before, after = line:sub(1, at - 1):reverse():match(pattern):reverse(), line:sub(at):match(pattern)
  local word, mark = before .. after, line:sub(at, at)
  if mark == '\\' then
    local unpaired = word:gsub('\\\\', '/')
    return (unpaired:find('%a:\\') or unpaired:find('\\%.?[%w\128-\255]') or unpaired:find('\\__')) ~= nil
  elseif mark == '*' then
    return (before:find('[/\\_]%**$') and (after:find('^%*+[/\\]') or after:find('^%*+[._]%w'))) ~= nil
  end
  return mark == '_' and (word:find('/') or word:find('%.%a') or word:find('^__[%w_]+__[.:]*$')) ~= nil
end

--- A line without the backslashes that keep it from being markup. Those in code are text.
---@param line string
---@return string
function M.unescaped(line)
  return vim.fn.substitute(line, [=[\(`\+\).\{-}\1\|\\\([[:punct:]]\)]=], [[\=submatch(2) ?? submatch(0)]], 'g')
end

return M
