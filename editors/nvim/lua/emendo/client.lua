--- Starts the server, and sends it requests.
local config = require('emendo.config')
local sync = require('emendo.sync')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

--- A server that dies sooner than this after its own restart waits for the next command.
local RESTART_SECONDS = 10
local PATIENCE_MS = 2000

---@class emendo.Request
---@field method string
---@field params table
---@field on_result fun(result: any)
---@field on_error fun(message: string)
---@field is_secret? boolean

---@class emendo.Connection
---@field id? integer
---@field client? vim.lsp.Client Set once the server has answered `initialize`.
---@field queue emendo.Request[] Waiting for that.
---@field unanswered table<emendo.Request, true>

---@type emendo.Connection?
local connection
local restarted_at = 0

---@return string? problem
function M.missing_binary()
  local program = config.get().cmd[1] or ''
  if vim.fn.executable(program) == 0 then
    return tr(
      'Cannot find the program "%s". Put it on your PATH, or see :help emendo-options.',
      '找不到程序“%s”。请将它加入 PATH，或参阅 :help emendo-options。',
      program
    )
  end
end

---@param to emendo.Connection
---@param request emendo.Request
local function send(to, request)
  sync.flush()
  local log_level = vim.lsp.log.get_level()
  if request.is_secret then
    -- At the debug level, Neovim logs the parameters of each request.
    vim.lsp.log.set_level(vim.log.levels.OFF)
  end
  assert(to.client):request(request.method, request.params, function(err, result)
    if to.unanswered[request] then
      to.unanswered[request] = nil
      if err then
        request.on_error(err.message)
      else
        request.on_result(text.without_nulls(result))
      end
    end
  end)
  vim.lsp.log.set_level(log_level)
end

---@param reason string
local function disconnect(reason)
  local unanswered = assert(connection).unanswered
  connection.unanswered = {}
  connection = nil
  sync.stop()
  require('emendo.events').abandon(reason)
  for request in pairs(unanswered) do
    request.on_error(reason)
  end
end

---@param module string
---@param name? string
---@return lsp.Handler
local function handler(module, name)
  return function(_, params, context)
    return require(module)[name or 'answer'](text.without_nulls(params), context)
  end
end

local function leave_visual_mode()
  if vim.fn.mode():find('^[vV\22]') then
    vim.cmd.normal({ '\27', bang = true })
  end
end

---@param action fun(target: emendo.Target)
---@return fun(command: lsp.Command, context: table)
local function on_selection(action)
  return function(command, context)
    local selection = command.arguments[1] --[[@as emendo.Selection]]
    leave_visual_mode()
    action(require('emendo.target').new(context.bufnr, text.rows(selection.range)))
  end
end

---@param method string
---@return fun(command: lsp.Command)
local function on_hunks(method)
  return function(command)
    require('emendo.review').decide(method, command.arguments[1] --[[@as table]])
  end
end

local code_actions = {
  ['emendo.edit'] = on_selection(function(target)
    require('emendo.inline').edit(target, '')
  end),
  ['emendo.chat'] = on_selection(function(target)
    require('emendo.chat').open(target)
  end),
  ['emendo.plan'] = on_selection(function(target)
    require('emendo.chat').set_mode('plan')
    require('emendo.chat').open(target)
  end),
  ['emendo.command'] = function(command)
    local argument = command.arguments[1] --[[@as { text: string, selection: emendo.Selection }]]
    leave_visual_mode()
    require('emendo.chat').command(argument.text, { selection = argument.selection })
  end,
  ['emendo.apply'] = on_hunks('emendo/apply'),
  ['emendo.keep'] = on_hunks('emendo/keep'),
  ['emendo.undo'] = on_hunks('emendo/undo'),
}

---@return string? problem
local function start()
  if connection then
    return nil
  end
  local missing = M.missing_binary()
  if missing then
    return missing
  end
  local options, problems = config.get()
  vim.tbl_map(ui.warn, problems)
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.experimental = {
    emendo = { editor = 'nvim', version = require('emendo.version'), mentions = { 'terminal', 'quickfix' } },
  }
  capabilities.general.positionEncodings = { 'utf-16' }
  capabilities.workspace.workspaceEdit = { documentChanges = true }
  local root = vim.fn.getcwd(-1, -1)
  local this = { queue = {}, unanswered = {} } ---@type emendo.Connection
  this.id = vim.lsp.start({
    name = 'emendo',
    cmd = options.cmd,
    cmd_cwd = root,
    root_dir = root,
    capabilities = capabilities,
    commands = code_actions,
    handlers = {
      ['workspace/applyEdit'] = handler('emendo.editor', 'apply_edit'),
      ['window/showMessage'] = handler('emendo.ui', 'show_message'),
      ['emendo/save'] = handler('emendo.editor', 'save'),
      ['emendo/reload'] = handler('emendo.editor', 'reload'),
      ['emendo/diagnostics'] = handler('emendo.servers.diagnostics'),
      ['emendo/lookup'] = handler('emendo.servers.lookup'),
      ['emendo/refactor'] = handler('emendo.servers.refactor'),
      ['emendo/mention'] = handler('emendo.mentions'),
      ['emendo/event'] = function(_, event)
        if connection == this then
          require('emendo.events').dispatch(text.without_nulls(event))
        end
      end,
    },
    before_init = function(params)
      params.locale = require('emendo.locale').tag()
    end,
    on_init = function(client)
      this.client = client
      sync.start(client)
      for _, request in ipairs(this.queue) do
        send(this, request)
      end
    end,
    on_exit = vim.schedule_wrap(function()
      if connection == this and vim.v.exiting == vim.NIL then
        disconnect(
          tr('The server stopped. See :checkhealth emendo.', '服务器已停止，请查看 :checkhealth emendo。')
        )
        if this.client and os.time() - restarted_at > RESTART_SECONDS then
          restarted_at = os.time()
          start()
        end
      end
    end),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  connection = this.id and this
  return not connection
      and tr(
        'The server did not start. See :checkhealth emendo.',
        '服务器未能启动，请查看 :checkhealth emendo。'
      )
    or nil
end

--- A missing program is reported at the first command, not at every start of Neovim.
function M.autostart()
  if config.get().autostart then
    start()
  end
end

--- Starts afresh, with the current folder as the workspace.
function M.restart()
  local old = connection and vim.lsp.get_client_by_id(assert(connection.id))
  if old then
    disconnect(tr('The server was restarted.', '服务器已重启。'))
    old:stop()
  end
  local problem = start()
  if problem then
    ui.warn(problem)
  end
end

--- The running server's workspace.
---@return string?
function M.root()
  return connection and connection.client and connection.client.root_dir
end

--- Sends a request, after all that was typed. One of the callbacks always runs, even if the server dies.
---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param on_error? fun(message: string) By default the message is shown.
---@param is_secret? boolean The parameters hold a key.
function M.request(method, params, on_result, on_error, is_secret)
  local request = {
    is_secret = is_secret,
    method = method,
    params = next(params) and params or vim.empty_dict(),
    on_result = on_result or function() end,
    on_error = on_error or ui.warn,
  }
  local problem = start()
  if not connection then
    return request.on_error(assert(problem))
  end
  connection.unanswered[request] = true
  if connection.client then
    send(connection, request)
  else
    table.insert(connection.queue, request)
  end
end

--- Waits for a quick answer that the user's next keys depend on.
---@param method string
---@param params table
---@return any result
---@return string? problem
function M.ask(method, params)
  local result, problem
  M.request(method, params, function(answer)
    result = answer
  end, function(message)
    problem = message
  end)
  vim.wait(PATIENCE_MS, function()
    return (result or problem) ~= nil
  end, 2)
  return result, problem or not result and tr('The server is busy. Try again.', '服务器正忙，请重试。') or nil
end

return M
