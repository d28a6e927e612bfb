local expect = require('support.expect')

local T = {}

T['a plugin of another version says so, and so does doctor'] = function(e)
  e:write(
    '../config/nvim/init.lua',
    ('vim.opt.rtp:prepend(%q) package.loaded["emendo.version"] = "0.0.9"'):format(e.plugin)
  )
  e.is_installed = true
  e:start('a.txt', 'one\n')
  e:await_part('notified', 'plugin is version 0.0.9')
  expect.contains(e:probe('notified'), 'emendo setup nvim')

  local command, env = e:prepare('a.txt')
  env.PATH = vim.fs.dirname(command[1])
  local doctor = vim.system({ vim.env.EMENDO_BIN, 'doctor' }, { cwd = e.root, env = env }):wait()
  expect.contains(doctor.stdout, 'plugin is version 0.0.9')
end

T['a new release is one line, which waits until the typing is over'] = function(e)
  local feed, connection = assert(vim.uv.new_tcp()), assert(vim.uv.new_tcp())
  local is_asked = false
  feed:bind('127.0.0.1', 0)
  feed:listen(1, function()
    feed:accept(connection)
    connection:read_start(function()
      is_asked = true
    end)
  end)
  local settings = 'updates.feed = "http://127.0.0.1:%d/latest"\nlocal.servers = []\n'
  e:write('../home/config.toml', settings:format(feed:getsockname().port))
  e:start('a.txt', 'one\n')
  e:type('i')
  expect.soon(function()
    assert(is_asked, 'the feed was not asked')
  end)
  local body = vim.json.encode({ tag_name = 'v99.0.0', html_url = 'https://example.com/' .. ('long/'):rep(30) })
  connection:write(('HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s'):format(#body, body))
  expect.soon(function()
    expect.contains(e:disk('../home/cache/release.json'), 'Neovim')
  end)
  expect.equal(e:probe('notified'), '')
  e:type('<Esc>')
  e:await_part('notified', 'Emendo 99.0.0 is out')
  assert(vim.fn.strwidth(e:probe('notified')) <= e:lua('return vim.v.echospace'), 'it would raise a prompt')
  connection:close()
  feed:close()
end

return T
