local health = vim.health
local tr = require('emendo.locale').tr

local M = {}

local DOCTOR_TIMEOUT_MS = 30000

function M.check()
  local client = require('emendo.client')
  local options, problems = require('emendo.config').get()

  health.start(tr('Plugin', '插件'))
  for _, problem in ipairs(problems) do
    health.warn(problem)
  end
  local missing = client.missing_binary()
  if missing then
    return health.error(missing)
  end
  health.ok(tr('Program: %s', '程序：%s', vim.fn.exepath(options.cmd[1])))
  local root = client.root()
  if root then
    health.ok(tr('The server is running in %s', '服务器正在 %s 中运行', root))
  else
    health.info(
      tr(
        'The server is not running. The next :Emendo command starts it.',
        '服务器未运行。下一条 :Emendo 命令会启动它。'
      )
    )
  end
  health.info(tr("The server's errors go to %s", '服务器的错误记录在 %s', vim.lsp.log.get_filename()))

  health.start('emendo doctor')
  local env = { LANGUAGE = require('emendo.locale').tag() }
  local doctor = vim
    .system({ options.cmd[1], 'doctor' }, { cwd = root, text = true, env = env })
    :wait(DOCTOR_TIMEOUT_MS)
  local report = doctor.code == 0 and health.ok or health.error
  report(vim.trim(doctor.stdout .. doctor.stderr))
end

return M
