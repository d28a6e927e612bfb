--- A file that is not text, such as a generated DOCX, is reviewed in a buffer that shows the diff of what it says.
local api = vim.api
local client = require('emendo.client')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

--- Around the file's path. With its own extension last, Neovim's zip plugin would read the buffer too.
local SCHEME, SUFFIX = 'emendo-document://', '.diff'
local SNIFFED_BYTES = 1024

--- The ids of each such buffer's hunks.
---@type table<integer, string[]>
local hunk_ids = {}

--- The URI of the file, if this is such a buffer.
---@param buf integer
---@return string?
function M.uri(buf)
  local name = api.nvim_buf_get_name(buf)
  return vim.startswith(name, SCHEME) and vim.uri_from_fname(name:sub(#SCHEME + 1, -#SUFFIX - 1)) or nil
end

--- The name of the buffer in which a file is looked at.
---@param uri string
---@param is_binary boolean? The server's word, for a file that may not exist yet.
---@return string
function M.buffer_name(uri, is_binary)
  local path = vim.uri_to_fname(uri)
  local file = not is_binary and not require('emendo.sync').find(uri) and io.open(path, 'rb')
  if file then
    is_binary = text.is_binary(file:read(SNIFFED_BYTES) or '')
    file:close()
  end
  return is_binary and SCHEME .. path .. SUFFIX or path
end

--- Each hunk is the whole file.
---@param buf integer
---@return { ids: string[], first: integer, last: integer }[]
function M.places(buf)
  return vim.tbl_map(function(id)
    return { ids = { id }, first = 0, last = api.nvim_buf_line_count(buf) }
  end, hunk_ids[buf] or {})
end

---@param buf integer
---@param file emendo.FileChanges?
local function fill(buf, file)
  local path = vim.fn.fnamemodify(vim.uri_to_fname(assert(M.uri(buf))), ':~:.')
  local lines = { '+++ ' .. text.printable(path) }
  hunk_ids[buf] = vim.tbl_map(function(hunk)
    return hunk.id
  end, file and file.hunks or {})
  if file then
    table.insert(
      lines,
      tr(':Emendo keep or undo · gx opens the file', ':Emendo keep 保留，undo 撤销 · gx 打开文件')
    )
    vim.list_extend(lines, text.lines(file.diff or ''))
  else
    table.insert(lines, tr('Nothing awaits review · gx opens the file', '没有待审阅的修改 · gx 打开文件'))
  end
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].modifiable, vim.bo[buf].modified = false, false
  vim.b[buf].emendo_hunks = file and #file.hunks
end

--- After the hunks of a file have changed.
---@param uri string? By default, of any.
function M.refresh(uri)
  for buf in pairs(hunk_ids) do
    if not api.nvim_buf_is_loaded(buf) then
      hunk_ids[buf] = nil
    elseif not uri or vim.uri_to_fname(assert(M.uri(buf))) == vim.uri_to_fname(uri) then
      client.request('emendo/changes', { uri = M.uri(buf), pending = true }, function(changes)
        if api.nvim_buf_is_loaded(buf) then
          fill(buf, changes.files[1])
        end
      end)
    end
  end
end

---@param event { buf: integer }
local function read(event)
  local buf, uri = event.buf, assert(M.uri(event.buf))
  -- With a 'buftype', the quickfix list would open a new window for each.
  vim.bo[buf].swapfile, vim.bo[buf].modeline = false, false
  local changes, problem = client.ask('emendo/changes', { uri = uri, pending = true })
  if problem then
    return ui.warn(problem)
  end
  fill(buf, changes.files[1])
  vim.bo[buf].filetype = 'diff'
  vim.keymap.set('n', 'gx', function()
    local _, failure = vim.ui.open(vim.uri_to_fname(uri))
    if failure then
      ui.warn(failure)
    end
  end, { buffer = buf, desc = tr("Open the file in the system's program", '用系统程序打开文件') })
end

api.nvim_create_autocmd('BufReadCmd', {
  group = api.nvim_create_augroup('emendo.document', {}),
  pattern = SCHEME .. '*',
  callback = read,
})

return M
