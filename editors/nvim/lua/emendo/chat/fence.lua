--- Finds Markdown code fences.
local M = {}

---@class emendo.Block
---@field first integer The index of the opening fence.
---@field last? integer The index of the closing fence, if there is one.
---@field indent string
---@field marker string

---@param lines string[]
---@return emendo.Block[]
function M.blocks(lines)
  local blocks = {}
  for index, line in ipairs(lines) do
    local indent, marker, info = line:match('^(%s*)(```+)([^`]*)$')
    if not marker then
      indent, marker, info = line:match('^(%s*)(~~~+)(.*)$')
    end
    local block = blocks[#blocks]
    if marker and (not block or block.last) then
      table.insert(blocks, { first = index, indent = indent, marker = marker })
    elseif marker and vim.startswith(marker, block.marker) and not info:find('%S') and #indent < #block.indent + 4 then
      block.last = index
    end
  end
  return blocks
end

--- The code of the closed block that holds a line.
---@param lines string[]
---@param index integer
---@return string? code
---@return integer? first The index of its opening fence.
function M.code_at(lines, index)
  for _, block in ipairs(M.blocks(lines)) do
    if block.last and block.first <= index and index <= block.last then
      local code = vim.tbl_map(function(line)
        return line:gsub('^' .. block.indent, '') .. '\n'
      end, vim.list_slice(lines, block.first + 1, block.last - 1))
      return table.concat(code), block.first
    end
  end
end

return M
