--- Colours the transcript. Only the lines on the screen are painted, so a long conversation costs no more.
local api = vim.api
local fence = require('emendo.chat.fence')
local links = require('emendo.chat.links')
local markdown = require('emendo.chat.markdown')
local styles = require('emendo.chat.styles')
local syntax = require('emendo.chat.syntax')

local M = {}

--- Priorities.
local BELOW, SYNTAX, ABOVE = 90, 100, 110
local BARS = { '▌ ', '│ ', '┃ ', '┆ ', '  │ ' }
local DIFF_GROUPS = { ['+'] = 'EmendoAddedSign', ['-'] = 'EmendoRemovedSign' }

local namespace = api.nvim_create_namespace('emendo.paint')

---@param buf integer
---@param row integer
---@param placed emendo.Placed
local function paint(buf, row, placed)
  local passage, line = placed.passage, api.nvim_buf_get_lines(buf, row, row + 1, true)[1]
  local style = styles[passage.style]
  ---@param from integer
  ---@param to integer? By default, the window's edge.
  local function colour(from, to, group, priority)
    api.nvim_buf_set_extmark(buf, namespace, row, from, {
      end_row = to and row or row + 1,
      end_col = to or 0,
      hl_eol = not to,
      hl_group = group,
      priority = priority,
      ephemeral = true,
      strict = false,
    })
  end

  local function hide(from, to)
    api.nvim_buf_set_extmark(
      buf,
      namespace,
      row,
      from,
      { end_col = to, conceal = '', ephemeral = true, strict = false }
    )
  end

  local block, group = fence.around(placed.blocks, row + 1), passage.group or style.group
  local is_fence = block and (row + 1 == block.first or row + 1 == block.last)
  for _, span in ipairs(style.markdown and not is_fence and syntax.spans(buf, placed, row + 1) or {}) do
    if span.group then
      colour(span.from, math.min(span.to, #line), span.group, SYNTAX)
    elseif not vim.startswith(line, '|') and not markdown.is_in_path(line, span.from + 1) then
      -- Not in a table, whose columns are lined up.
      hide(span.from, span.to)
    end
  end
  if block then
    colour(0, nil, 'EmendoCode', BELOW)
    if is_fence then
      colour(0, #line, 'EmendoMuted', ABOVE)
      hide(#line:match('^%s*'), #line:match('^%s*[`~]*'))
    end
    return
  end
  if style.bar then
    colour(0, #style.rest, style.bar, ABOVE)
  end
  if group then
    colour(style.bar and #style.rest or 0, nil, group, ABOVE)
  end
  local change = passage.style == 'diff' and DIFF_GROUPS[line:sub(#style.rest + 1, #style.rest + 1)]
  if change then
    colour(#style.rest, #line, change, ABOVE + 1)
  end
  for _, span in ipairs(passage.style == 'reply' and links.spans(placed, line, buf) or {}) do
    colour(span[1], span[2], 'EmendoLink', BELOW)
  end
  for _, bar in ipairs(BARS) do
    if not style.markdown and vim.startswith(line, bar) then
      -- The bar goes on down a wrapped line.
      api.nvim_buf_set_extmark(buf, namespace, row, 0, {
        virt_text = { { bar:sub(1, -2), style.bar or group } },
        virt_text_win_col = 0,
        virt_text_repeat_linebreak = true,
        ephemeral = true,
      })
    end
  end
end

---@param buffer integer
---@param owner fun(line: integer): emendo.Placed?
function M.attach(buffer, owner)
  syntax.prepare()
  api.nvim_set_decoration_provider(namespace, {
    on_win = function(_, _, buf)
      return buf == buffer
    end,
    on_line = function(_, _, buf, row)
      local placed = owner(row + 1)
      if placed then
        paint(buf, row, placed)
      end
    end,
  })
end

return M
