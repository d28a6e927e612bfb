local expect = require('support.expect')
local model = require('support.model')

local T = {}

local LINES = 'a\nb\nc\nd\ne\nf\ng\n'

-- An insertion at the top, a replacement, and a deletion at the end.
local function three_hunks(e)
  e:start('a.txt', LINES)
  e:turn(
    model.edit('a.txt', 'a\n', 'x\ny\na\n'),
    model.edit('a.txt', 'd', 'D\nD2'),
    model.edit('a.txt', 'f\ng\n', 'f\n')
  )
  e:await('drawn', '+x +y a b c [-d] +D +D2 e f [-g]')
end

T['chat, preview, hunk, undo'] = function(e)
  e:start('a.txt', 'one\ntwo\nthree\n')
  local held = #'{"path":"a.txt","old":"two","new":"first\\nsec'
  model.script({ model.edit('a.txt', 'two', 'first\nsecond', { step = 3, holdAt = held, gate = 'half' }) })
  local tick = e:lua('return vim.b.changedtick')
  e:command('Emendo chat Change it')
  e:await('drawn', 'one -two [+first] [+sec▌] three')
  expect.equal(e:lua('return vim.b.changedtick'), tick)
  model.open('half')
  e:await_turn()
  e:await('drawn', 'one [-two] +first +second three')
  expect.contains(e:screen(), '  one')
  expect.contains(e:screen(), '+ second')
  expect.equal(e:disk('a.txt'), 'one\nfirst\nsecond\nthree\n')
  e:type('3G:Emendo undo<CR>')
  e:await('drawn', 'one two three')
  e:await_disk('a.txt', 'one\ntwo\nthree\n')
end

T['hunks decided one at a time stay in their places'] = function(e)
  three_hunks(e)
  e:command('1Emendo undo')
  e:await('drawn', 'a b c [-d] +D +D2 e f [-g]')
  e:command('4Emendo keep')
  e:await('drawn', 'a b c D D2 e f [-g]')
  e:command('$Emendo undo')
  e:await('drawn', 'a b c D D2 e f g')
  e:command('1Emendo keep')
  e:await_part('notified', 'no hunk here')
end

T['next and prev wrap around, through <Plug> mappings'] = function(e)
  three_hunks(e)
  e:command('nmap ]e <Plug>(emendo-next)')
  e:command('nmap [e <Plug>(emendo-prev)')
  e:type('3G')
  for _, step in ipairs({ { ']e', 'D' }, { ']e', 'f' }, { ']e', 'x' }, { '[e', 'f' }, { '[e', 'D' } }) do
    e:type(step[1])
    expect.equal(e:probe('focus').line, step[2])
  end
  e:command('xmap U <Plug>(emendo-undo)')
  e:type('VGU')
  e:await('drawn', '+x +y a b c d e f g')
end

T['by turn, by file and all, with a quickfix list'] = function(e)
  e:write('b.txt', 'one\ntwo\n')
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b', 'B'), model.edit('b.txt', 'two', 'TWO'))
  e:turn(model.edit('a.txt', 'f', 'F'))
  e:command('Emendo hunks')
  e:await_part('screen', 'b.txt|2| applied +1 -1  TWO')
  e:command('clast | cclose')
  e:await('drawn', 'one [-two] +TWO')
  e:command('Emendo undo turn')
  e:await_disk('a.txt', 'a\nB\nc\nd\ne\nf\ng\n')
  e:command('Emendo keep file')
  e:await('drawn', 'one TWO')
  e:command('Emendo undo all')
  e:await_disk('a.txt', LINES)
  expect.equal(e:disk('b.txt'), 'one\nTWO\n')
  e:command('Emendo redo')
  e:await_disk('a.txt', 'a\nB\nc\nd\ne\nf\ng\n')
end

T['u takes back one edit, and Ctrl-R brings its hunk back'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'b', 'B'), model.edit('a.txt', 'f', 'F\nF2'))
  e:await('drawn', 'a [-b] +B c d e [-f] +F +F2 g')
  e:type('u')
  e:await('drawn', 'a [-b] +B c d e f g')
  e:type('<C-r>')
  e:await('drawn', 'a [-b] +B c d e [-f] +F +F2 g')
  e:type('uu')
  e:await('drawn', 'a b c d e f g')
end

T['hunks follow typing, and undo leaves the typing'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'))
  e:type('ggOtop<Esc>/D<CR>obelow<Esc>kOabove<Esc>')
  e:await('drawn', 'top a b c above [-d] +D below e f g')
  e:type('j:Emendo undo<CR>')
  e:await('drawn', 'top a b c above d below e f g')
end

T['a hunk that the user rewrote is a conflict, and is left alone'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'))
  e:type('4GA mine<Esc>')
  e:await_part('screen', '! D mine')
  e:command('Emendo undo')
  e:await_part('notified', 'Emendo: ')
  expect.equal(e:text(), 'a\nb\nc\nD mine\ne\nf\ng')
end

T['lines removed from the top of the file are in sight'] = function(e)
  e:start('a.txt', 'first line\nsecond line\n')
  e:turn(model.edit('a.txt', 'first line\n', ''))
  e:await('drawn', '[-first line] second line')
  expect.contains(e:screen():match('[^\n]*'), 'first line')
end

T['a code action keeps a hunk'] = function(e)
  e:start('a.txt', LINES)
  e:turn(model.edit('a.txt', 'd', 'D'))
  e:type('4Ggra')
  e:await_part('menu', 'Keep')
  e:probe('choose', 'Keep')
  e:await('drawn', 'a b c D e f g')
end

return T
