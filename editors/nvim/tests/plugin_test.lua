local expect = require('support.expect')
local model = require('support.model')

local T = {}

T['a missing program is explained at first use, and the message is kept'] = function(e)
  e:start('a.txt', 'one\n', { cmd = { 'no-such-emendo', 'lsp' } })
  e:type(':Emendo<CR>My message<CR>')
  e:await_chat('Cannot find the program "no-such-emendo"')
  expect.equal(e:text(), 'My message')
  expect.equal(e:probe('notified'), '')
  e:type('<Esc>')
  e:command('silent checkhealth emendo')
  e:await_part('text', 'ERROR Cannot find the program')
end

T['a message is kept if the server exits before it answers'] = function(e)
  e:start('a.txt', 'one\n', { cmd = { vim.v.progpath, '--clean', '--headless', '+quit' }, autostart = false })
  e:type(':Emendo<CR>My message<CR>')
  e:await_chat('The server stopped')
  expect.equal(e:text(), 'My message')
end

T['after the server dies, the chat, the hunks and unsaved work carry on'] = function(e)
  e:start('a.txt', 'one\ntwo\nthree\n')
  e:turn(model.edit('a.txt', 'one', 'ONE'))
  e:type('GA mine<Esc>')
  model.script({ model.edit('a.txt', 'two', 'never finished', { holdAt = 42, gate = 'never' }) })
  e:command('Emendo chat Second')
  e:await_part('drawn', '[+never')
  e:command('Emendo chat Queued')
  e:await_chat('┆ ')
  local pid = e:probe('server_pid')
  assert(pid > 0)
  vim.uv.kill(pid, 'sigkill')
  e:await_turn()
  e:await_chat('The server stopped')
  e:await('text', 'Queued', 'emendo://prompt')
  e:await('drawn', '[-one] +ONE two three mine')
  e:turn(model.edit('a.txt', 'two', 'TWO'))
  expect.equal(e:text(), 'ONE\nTWO\nthree mine')
  expect.contains(model.heard(), 'Done.')
end

T['without autostart the first command starts the server, and restart follows :cd'] = function(e)
  e:write('sub/b.txt', 'one\n')
  e:start('a.txt', 'one\n', { autostart = false })
  expect.equal(e:probe('server_pid'), 0)
  e:turn(model.edit('a.txt', 'one', 'two'))
  expect.equal(e:text(), 'two')
  e:command('cd sub')
  e:command('Emendo restart')
  e:turn(model.edit('b.txt', 'one', 'three'))
  expect.equal(e:disk('sub/b.txt'), 'three\n')
end

T['the health check runs the doctor, and names a wrong option'] = function(e)
  e:start('a.txt', 'one\n', { widht = 3 })
  e:await('is_attached', true)
  e:command('silent checkhealth emendo')
  e:await_part('text', 'There is no option "widht"')
  e:await_part('text', 'The server is running in')
  e:await_part('text', 'compatible')
end

T['subcommands complete, are documented, and reject wrong words'] = function(e)
  e:start('a.txt', 'one\n')
  local function complete(line)
    return e:lua('return vim.fn.getcompletion(..., "cmdline")', line)
  end
  expect.equal(complete('Emendo re'), { 'redo', 'rename', 'restart', 'resume', 'rewind' })
  expect.soon(function()
    expect.equal(complete('Emendo think hi'), { 'high' })
  end)
  expect.equal(complete('1,2Emendo undo f'), { 'file' })
  expect.equal(complete('Emendo chat a'), {})
  local help = table.concat(vim.fn.readfile(e.plugin .. '/doc/emendo.txt'), '\n')
  for _, name in ipairs(complete('Emendo ')) do
    expect.contains(help, ('*:Emendo-%s*'):format(name))
  end
  e:command('Emendo undo everything')
  expect.contains(e:probe('notified'), '"undo" takes hunk, file, turn, all.')
  e:command('Emendo frob')
  expect.contains(e:probe('notified'), 'There is no subcommand "frob"')
end

T['the language option reaches the plugin and the server'] = function(e)
  e:start('a.txt', 'one\n', { language = 'zh' })
  e:turn({ text = 'Hi.' })
  e:type(':Emendo<CR>/usage<CR>')
  e:await_chat('\n- 1. Go on\n  请求数 ')
  e:await_part('screen', '智能体模式')
  e:command('set columns=200 | vertical resize 150')
  e:type('/usage<CR>')
  e:await_chat('\n| 轮次         | 请求数 |')
  e:await_chat('\n| 1. Go on     | ')
end

T['errors that an edit causes reach the model, and warnings do not'] = function(e)
  e:start('a.txt', 'one\n')
  e:lua([[
    vim.api.nvim_create_autocmd('BufWritePre', { callback = function(event)
      vim.diagnostic.set(vim.api.nvim_create_namespace('linter'), event.buf, {
        { lnum = 0, col = 0, message = 'two is undefined' },
        { lnum = 0, col = 0, message = 'mere style', severity = vim.diagnostic.severity.WARN },
      })
    end })
  ]])
  e:turn(model.edit('a.txt', 'one', 'two'))
  expect.contains(model.heard(), 'two is undefined')
  expect.lacks(model.heard(), 'mere style')
end

return T
