--- Keeps the server's copy of every loaded file exact.
---
--- Neovim's own LSP sync will not do: it delays changes, reports an empty buffer as one newline, loses track of a
--- missing final newline or a new 'fileformat', and repeats version numbers after a reload.
local api = vim.api
local text = require('emendo.text')

local M = {}

--- The server edits no larger file, and sending one would stall the editor.
local MAX_BYTES = 32 * 1024 * 1024
local SNIFFED_LINES = 3

---@class emendo.Document
---@field name string
---@field uri string
---@field version integer
---@field changes table[] Yet to be sent.
---@field whole boolean The next change must carry the whole text.
---@field line_count integer
---@field newline string
---@field final_newline boolean
---@field watched boolean
---@field mtime? table The file's, when it was last read or written.

---@type table<integer, emendo.Document>
local documents = {}
--- Buffers to open at the next flush, which spares those that are loaded only for a moment, as by `:vimgrep`.
---@type table<integer, true>
local arrived = {}
---@type vim.lsp.Client?
local client
local flush_due = false

---@param method string
---@param params table
local function notify(method, params)
  if client then
    client.rpc.notify(method, params)
  end
end

local function flush_soon()
  if not flush_due then
    flush_due = true
    vim.schedule(function()
      flush_due = false
      M.flush()
    end)
  end
end

---@param name string
---@return table?
local function mtime(name)
  return vim.tbl_get(vim.uv.fs_stat(name) or {}, 'mtime')
end

---@param buf integer
---@return boolean
function M.is_file(buf)
  if not api.nvim_buf_is_loaded(buf) or vim.bo[buf].buftype ~= '' then
    return false
  end
  local name = api.nvim_buf_get_name(buf)
  return name ~= ''
    and not name:find('^%a[%w+.-]+://')
    and vim.fn.isdirectory(name) == 0
    and api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= MAX_BYTES
    -- Such a buffer is not the file's bytes, so the server would take it for the user's rewriting.
    and not text.is_binary(table.concat(api.nvim_buf_get_lines(buf, 0, SNIFFED_LINES, false)))
end

---@param buf integer
---@param document emendo.Document
---@param first integer
---@param old_last integer
---@param new_last integer
local function record(buf, document, first, old_last, new_last)
  local count = api.nvim_buf_line_count(buf)
  local unterminated = old_last == document.line_count and not document.final_newline
  -- The counts disagree when Neovim has made up a blank line, or reports a change after making the next.
  document.whole = document.whole or unterminated or count ~= document.line_count + new_last - old_last
  document.line_count = count
  if not document.whole then
    local lines = api.nvim_buf_get_lines(buf, first, new_last, true)
    table.insert(lines, '')
    local new = text.valid(table.concat(lines, document.newline))
    table.insert(document.changes, { range = text.range(first, old_last), text = new })
  end
end

---@param buf integer
---@param document emendo.Document
local function watch(buf, document)
  document.watched = api.nvim_buf_attach(buf, false, {
    on_lines = function(_, _, _, first, old_last, new_last)
      if documents[buf] ~= document then
        return true
      end
      record(buf, document, first, old_last, new_last)
      flush_soon()
    end,
    on_reload = function()
      document.whole = true
      flush_soon()
    end,
    -- `:edit` detaches too, so the next flush decides whether the file has closed.
    on_detach = function()
      document.watched, document.whole = false, true
      flush_soon()
    end,
  })
  -- This is what puts the server's code actions in Neovim's menu.
  vim.lsp.buf_attach_client(buf, assert(client).id)
end

---@param buf integer
local function open(buf)
  local name = api.nvim_buf_get_name(buf)
  local document = {
    name = name,
    uri = vim.uri_from_fname(name),
    version = 1,
    changes = {},
    whole = false,
    line_count = api.nvim_buf_line_count(buf),
    newline = text.newline(buf),
    final_newline = text.has_final_newline(buf),
    watched = false,
    mtime = mtime(name),
  }
  documents[buf] = document
  notify('textDocument/didOpen', {
    textDocument = { uri = document.uri, version = 1, languageId = vim.bo[buf].filetype, text = text.whole(buf) },
  })
  watch(buf, document)
end

---@param buf integer
---@param document emendo.Document
local function close(buf, document)
  documents[buf] = nil
  notify('textDocument/didClose', { textDocument = { uri = document.uri } })
  if client and vim.lsp.buf_is_attached(buf, client.id) then
    vim.lsp.buf_detach_client(buf, client.id)
  end
end

---@param buf integer
---@param document emendo.Document
local function send_changes(buf, document)
  local newline, final_newline = text.newline(buf), text.has_final_newline(buf)
  local changes = document.changes
  if document.whole or newline ~= document.newline or final_newline ~= document.final_newline then
    changes = { { text = text.whole(buf) } }
  end
  if #changes > 0 then
    document.version, document.changes, document.whole = document.version + 1, {}, false
    document.newline, document.final_newline = newline, final_newline
    document.line_count = api.nvim_buf_line_count(buf)
    notify('textDocument/didChange', {
      textDocument = { uri = document.uri, version = document.version },
      contentChanges = changes,
    })
  end
end

--- Sends the server all that it does not know yet.
function M.flush()
  for buf, document in pairs(documents) do
    if not api.nvim_buf_is_loaded(buf) or vim.bo[buf].buftype ~= '' then
      close(buf, document)
    else
      send_changes(buf, document)
      if not document.watched then
        watch(buf, document)
      end
    end
  end
  for buf in pairs(arrived) do
    arrived[buf] = nil
    if client and M.is_file(buf) then
      open(buf)
    end
  end
end

---@param buf integer
local function on_read(buf)
  local document = documents[buf]
  if document then
    document.mtime = mtime(document.name)
  else
    arrived[buf] = true
    flush_soon()
  end
end

---@param buf integer
local function on_written(buf)
  on_read(buf)
  M.flush()
  if documents[buf] then
    notify('textDocument/didSave', { textDocument = { uri = documents[buf].uri } })
  end
end

---@param buf integer
local function on_renamed(buf)
  local document, name = documents[buf], api.nvim_buf_get_name(buf)
  if document and document.name ~= name then
    M.flush()
    -- With the old file still there, this is a copy (`:saveas`).
    if not mtime(document.name) and mtime(name) then
      notify('workspace/didRenameFiles', { files = { { oldUri = document.uri, newUri = vim.uri_from_fname(name) } } })
    end
    close(buf, document)
  end
  on_read(buf)
end

---@param started vim.lsp.Client
function M.start(started)
  client = started
  assert(client.server_capabilities).textDocumentSync = { openClose = false, change = 0, save = false }
  local group = api.nvim_create_augroup('emendo.sync', {})
  ---@param events string|string[]
  ---@param callback fun(buf: integer, file: string)
  local function on(events, callback)
    api.nvim_create_autocmd(events, {
      group = group,
      nested = true,
      callback = function(event)
        callback(event.buf, event.match)
      end,
    })
  end
  on({ 'BufReadPost', 'BufNewFile' }, on_read)
  on('BufFilePost', on_renamed)
  on('BufWritePost', function(buf, file)
    -- `:write other` leaves the buffer's own file as it was.
    if vim.fs.normalize(file) == vim.fs.normalize(api.nvim_buf_get_name(buf)) then
      on_written(buf)
    end
  end)
  api.nvim_create_autocmd(
    'OptionSet',
    { group = group, pattern = { 'endofline', 'fileformat' }, callback = flush_soon }
  )
  vim.tbl_map(on_read, api.nvim_list_bufs())
end

function M.stop()
  client, documents = nil, {}
  api.nvim_create_augroup('emendo.sync', {})
end

--- The buffer that holds a file, if the server has been told of one.
---@param uri string
---@return integer? buf
---@return emendo.Document? document
function M.find(uri)
  local name = vim.fs.normalize(vim.uri_to_fname(uri), { expand_env = false })
  for buf, document in pairs(documents) do
    if api.nvim_buf_is_loaded(buf) and vim.fs.normalize(document.name, { expand_env = false }) == name then
      return buf, document
    end
  end
end

--- The version of each document, once the server has been told of it.
---@return table<emendo.Document, integer>
function M.versions()
  M.flush()
  local versions = {}
  for _, document in pairs(documents) do
    versions[document] = document.version
  end
  return versions
end

--- Whether the file has been written by something else since the buffer last read or wrote it.
---@param document emendo.Document
---@return boolean
function M.is_outdated(document)
  local now = mtime(document.name)
  return now ~= nil and not vim.deep_equal(now, document.mtime)
end

return M
