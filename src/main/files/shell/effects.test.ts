import { expect, test } from 'vitest'
import { RISK } from '../events.ts'
import { mayReach } from '../reach.ts'
import { shellEffects } from './effects.ts'

/** Only this function knows the shape of an effect, so the tables do not depend on it. */
function effectsOf(command, { cwd = '/p', output = '' } = {}) {
  const phrases = shellEffects({ command, cwd, output }).map((effect) => {
    const { type, path, suffix, isFile, transfer, changesMode } = effect
    const place = `${isFile ? 'file ' : ''}${path || 'anywhere'}${suffix ? ` ending ${suffix}` : ''}`
    if (type === 'removal') return `removed ${place}`
    if (type === 'content') return `wrote ${effect.content().text}`
    if (type === 'change') return `changed ${place}`
    if (changesMode) return `mode of ${place}`
    if (transfer) return `${transfer.isMove ? 'moved' : 'copied'} ${transfer.source} to ${transfer.target}`
    const degree = Object.keys(RISK).find((name) => RISK[name] === effect.risk)
    return `${degree} ${place}`
  })
  return [...new Set(phrases)].join(', ') || 'nothing'
}

const FAILED = { output: null }
const NO_FOLDER = { cwd: null }

test.each([
  ['a reader changes nothing', 'ls src; cat a.txt | grep x', 'nothing'],
  ['a test runner may change any file, but names none', 'npm test src/a.js', 'possible anywhere'],
  ['an unknown program names its operands, but not its flags', 'tool -v src', 'possible anywhere, named /p/src'],
  ['a program is not taken for the reader whose name it shares', './ls src', 'possible anywhere, named /p/src'],
  ['a script is read, and its operands are named', 'node run.js a.txt', 'possible anywhere, named /p/a.txt'],
  ['paths in inline code are named', 'python -c \'x = 1\nopen("a.txt", ".")\'', 'possible anywhere, named /p/a.txt'],
  ['a path in an interpreter’s first flag is named', 'node --out=a.txt', 'possible anywhere, named /p/a.txt'],
  ['paths in a here-document are named', 'python <<\'END\'\nopen("a.txt")\nEND', 'possible anywhere, named /p/a.txt'],
  ['a formatter without a path names the working folder', 'npm run format', 'possible anywhere, named /p'],
  ['a formatter with a path names only that', 'prettier --write a.js', 'possible anywhere, named /p/a.js'],
  ['a formatter that only checks names nothing', 'prettier --check a.js', 'possible anywhere'],
  ['a test runner that updates files names the working folder', 'jest -u', 'possible anywhere, named /p'],
  ['a wrapper is judged by the program that it runs', 'env A=1 timeout 5s tee a', 'likely file /p/a'],
  ['a wrapper without a program changes nothing', 'env -i', 'nothing'],
  ['xargs may hand a program any file', 'xargs rm', 'named anywhere'],
  ['xargs with a reader changes nothing', 'xargs grep x', 'nothing'],
  ['the code of sh -c is weighed, but never sure', "bash -c 'rm a'", 'likely file /p/a'],
  ['sh -c with a variable is weighed as an unknown program', 'sh -c "ls $X"', 'possible anywhere, named /p'],
  ['a shell script is weighed like any other script', 'bash run.sh a', 'possible anywhere, named /p/a'],
  ['sed without -i changes nothing', 'sed -n --quiet 1p lib.txt', 'nothing'],
  ['sed -i likely changes its files, but not its script', 'sed -i s/a/b/ a b', 'likely file /p/a, likely file /p/b'],
  ['sed --in-place counts as -i', 'sed --in-place s/a/b/ a', 'likely file /p/a'],
  ['the empty suffix of BSD sed is not its script', "sed -i '' s/a/b/ a", 'likely file /p/a'],
  ['the value of sed -e is not a file', 'sed -i -e s/a/b/ a', 'likely file /p/a'],
  ['sed --expression= leaves every operand a file', 'sed -i --expression=s/a/b/ a', 'likely file /p/a'],
  ['tee likely changes its files, but no device', 'tee -a a /dev/null', 'likely file /p/a'],
  ['sort changes nothing', 'sort a', 'nothing'],
  ['sort -o names its operands', 'sort -o a b', 'named /p/a, named /p/b'],
  ['tree changes nothing', 'tree src', 'nothing'],
  ['awk may change any file', 'awk 1 a', 'possible anywhere'],
  ['awk -i likely changes its operands', 'awk -iinplace -fprog a', 'likely /p/a'],
  ['patch names every file', 'patch -p1 < fix.diff', 'named anywhere'],
  ['find changes nothing, even where it is told to look for rm', 'find src -name rm', 'nothing'],
  ['find with a reader changes nothing', 'find src -exec grep x {} +', 'nothing'],
  ['find -delete names the folders that it searches', 'find src lib -name x -delete', 'named /p/src, named /p/lib'],
  ['find without a folder names the working folder', 'find -delete', 'named /p'],
  [
    'find with an unknown program may also change any file',
    'find src -exec tool {} +',
    'possible anywhere, named /p/src',
  ],
])('programs: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['a reading action changes nothing', 'git status', 'nothing'],
  ['git without an action changes nothing', 'git --version', 'nothing'],
  ['the value of -C is not the action', 'git -C sub log', 'nothing'],
  ['paths start from the folder of -C', 'git -C sub restore a; tee b', 'likely /p/sub/a, likely file /p/b'],
  ['--cached touches only the index', 'git rm --cached a', 'nothing'],
  ['--staged touches only the index', 'git restore --staged a', 'nothing'],
  ['--staged with --worktree likely changes the file', 'git restore --staged --worktree a', 'likely /p/a'],
  ['restore likely changes its paths', 'git restore a', 'likely /p/a'],
  ['stash likely changes every file', 'git stash', 'likely anywhere'],
  ['listing or showing a stash changes nothing', 'git stash list; git stash show', 'nothing'],
  ['a plain reset changes nothing', 'git reset HEAD~1', 'nothing'],
  ['a hard reset likely changes every file', 'git reset --hard', 'likely anywhere'],
  ['a commit may run hooks', 'git commit -m x', 'possible anywhere'],
  ['a push may run hooks', 'git push', 'possible anywhere'],
  ['a new branch at the same commit only runs hooks', 'git checkout -b topic', 'possible anywhere'],
  ['a new branch at another commit names every file', 'git switch -c topic main', 'named anywhere'],
  ['-b makes a branch only for checkout and switch', 'git clone -b url', 'named anywhere'],
  ['checkout names every file, and its operand may be a path', 'git checkout a', 'named anywhere, likely /p/a'],
  ['checkout with -- likely changes only the paths after it', 'git checkout main -- a', 'likely /p/a'],
  ['any other action names every file', 'git merge -- topic', 'named anywhere'],
  [
    'a file may be called list',
    'git restore list; git rm show',
    'likely /p/list, likely file /p/show, removed /p/show',
  ],
  ['a branch may be called show', 'git checkout show', 'named anywhere, likely /p/show'],
  ['git expands a quoted glob', "git rm '*.log'", 'named /p ending .log'],
  ['git rm removes', 'git rm a', 'likely file /p/a, removed /p/a'],
  [
    'git mv moves',
    'git mv a.js b.js',
    'likely file /p/b.js, moved /p/a.js to /p/b.js, likely file /p/a.js, removed /p/a.js',
  ],
])('git: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['rm removes a file', 'rm a', 'likely file /p/a, removed /p/a'],
  ['unlink removes a file', 'unlink a', 'likely file /p/a, removed /p/a'],
  ['rm -r may remove a folder', 'rm -rf src', 'likely /p/src, removed /p/src'],
  ['rm that asks first is not sure', 'rm -i a', 'likely file /p/a'],
  ['rm never removes the working folder', 'rm -rf .', 'likely /p'],
  ['a word after -- is a path', 'rm -- -v', 'likely file /p/-v, removed /p/-v'],
  ['rm never removes a folder by way of ..', 'rm -rf src/../', 'likely /p'],
  ['a build may put back what was removed', 'rm -rf out && sh build.sh', 'likely /p/out, possible anywhere'],
  ['so may a write below it', 'rm -rf out && tee out/a', 'likely /p/out, likely file /p/out/a'],
  ['so may a glob that matches it', 'rm a.js && tee *.js', 'likely file /p/a.js, named /p ending .js'],
  ['so may an earlier detached command', 'tool & rm a', 'possible anywhere, likely file /p/a'],
  ['a write elsewhere cannot', 'rm a && tee b', 'likely file /p/a, removed /p/a, likely file /p/b'],
  ['nor can an earlier script', 'tool && rm a', 'possible anywhere, likely file /p/a, removed /p/a'],
  ['nor can a commit', 'rm a && git commit', 'likely file /p/a, removed /p/a, possible anywhere'],
  ['a target with the same extension is a file', 'cp a.js b.js', 'likely file /p/b.js, copied /p/a.js to /p/b.js'],
  ['so is one with the same stem', 'cp a.js a.js.bak', 'likely file /p/a.js.bak, copied /p/a.js to /p/a.js.bak'],
  ['any other may be a folder', 'cp conf.txt conf.d', 'named /p/conf.d, copied /p/conf.txt to /p/conf.d'],
  ['the target of several sources is a folder', 'cp a b lib', 'copied /p/a to /p/lib, copied /p/b to /p/lib'],
  ['cp of a folder’s content is not followed', 'cp -r a/ b', 'named /p/b, named /p/b/a'],
  ['an unknown flag leaves all operands named', 'mv -n a.js b.js', 'named /p/b.js, named /p/b.js/a.js, named /p/a.js'],
  ['mv removes its source', 'mv src lib/', 'named /p/lib, moved /p/src to /p/lib, likely /p/src, removed /p/src'],
  ['mv that failed moves nothing', 'mv a.js lib/', 'likely file /p/lib/a.js, likely file /p/a.js', FAILED],
  [
    'mv that asked first moves nothing',
    'mv a.js lib/',
    'likely file /p/lib/a.js, likely file /p/a.js',
    { output: 'mv: overwrite?' },
  ],
  ['mv from a path with a variable moves nothing known', 'mv $X b.js', 'likely /p/b.js, named /p/b.js, named anywhere'],
  [
    'mv to a path with a variable only removes',
    'mv a.js $X/',
    'named anywhere ending /a.js, likely file /p/a.js, removed /p/a.js',
  ],
  ['chmod changes only modes', 'chmod -R +x bin; chmod -x a', 'mode of /p/bin, mode of /p/a'],
])('removing, copying and moving: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['a failed command removes nothing', 'rm a', 'likely file /p/a', FAILED],
  [
    'the exit status vouches for the last command, whatever it prints',
    'rm -v a',
    'likely file /p/a, removed /p/a',
    { output: 'removed a' },
  ],
  ['an earlier command counts where it did not complain', 'rm a; ls', 'likely file /p/a, removed /p/a'],
  [
    'an earlier command does not count after a complaint',
    'rm a.js; ls',
    'likely file /p/a.js',
    { output: 'rm: denied' },
  ],
  [
    'an earlier command does not count where the output names its file',
    'rm a.js; ls',
    'likely file /p/a.js',
    { output: 'a.js' },
  ],
  ['an earlier command does not count where its errors are hidden', 'rm a 2>/dev/null; ls', 'likely file /p/a'],
  ['an earlier command does not count where all its output is hidden', 'rm a &>/dev/null; ls', 'likely file /p/a'],
  [
    'an earlier command counts where only its standard output is hidden',
    'rm a >/dev/null; ls',
    'likely file /p/a, removed /p/a',
  ],
  ['every command of a last && chain counts', 'ls && rm a', 'likely file /p/a, removed /p/a'],
  [
    'only the first command of an earlier && chain counts',
    'rm a && rm b; ls',
    'likely file /p/a, removed /p/a, likely file /p/b',
  ],
  ['no command of an || chain counts', 'rm a || rm b', 'likely file /p/a, likely file /p/b'],
  ['a command in the background does not count', 'rm a &', 'likely file /p/a'],
  [
    'a command under a condition does not count',
    'if true; then rm a; else rm b; fi',
    'likely file /p/a, likely file /p/b',
  ],
  ['a pipeline in a chain is weighed too', 'ls && ls | tee a', 'likely file /p/a'],
  ['nothing counts after an exit', 'test -f x || exit; rm a', 'likely file /p/a'],
  ['nothing counts after an exec', 'exec ls; rm a', 'likely file /p/a'],
  [
    'text that does not parse names its paths and removes nothing',
    'rm a.js; echo "b.js',
    'named /p/a.js, named /p/b.js, likely file /p/a.js',
  ],
  ['a command that is nested too deeply names every file', `${'( '.repeat(50)}ls${' )'.repeat(50)}`, 'named anywhere'],
  ['a long command is not taken for a deep one', '(ls); '.repeat(50), 'nothing'],
])('success: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['writing or appending likely changes the target', 'echo x > a; echo x >> b', 'likely file /p/a, likely file /p/b'],
  ['input, devices and descriptors are not written files', 'cat < a > /dev/null 2>&1', 'nothing'],
  ['a redirection alone runs no code', '> a', 'likely file /p/a'],
  ['the redirection of a group counts', '{ ls; } > a', 'likely file /p/a'],
  ['a command inside an argument is weighed', 'echo "$(rm a)"', 'likely file /p/a'],
  ['a command inside an assignment is weighed', 'X=$(rm a)', 'likely file /p/a'],
])('redirection and substitution: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['cat writes a quoted one as it stands', "cat > a <<'END'\n$x\nEND", 'likely file /p/a, changed /p/a, wrote $x\n'],
  [
    'cat writes an unquoted one that has nothing to expand',
    'cat > a <<END\nx\nEND',
    'likely file /p/a, changed /p/a, wrote x\n',
  ],
  ['one that the shell expands is not known', 'cat > a <<END\n$x\nEND', 'likely file /p/a'],
  ['one whose tabs are stripped is not known', 'cat > a <<-END\nx\nEND', 'likely file /p/a'],
  ['one without its end is not known', 'cat > a <<END\nx', 'likely file /p/a'],
  ['one on another descriptor is not the input', 'cat > a 3<<END\nx\nEND', 'likely file /p/a'],
  ['one that is appended is not the whole file', 'cat >> a <<END\nx\nEND', 'likely file /p/a'],
  ['one does not go to the file for errors', 'cat 2> a <<END\nx\nEND', 'likely file /p/a'],
  ['one with a second target is not known', 'cat > a > b <<END\nx\nEND', 'likely file /p/a, likely file /p/b'],
  ['one that cat alters is not known', 'cat -n > a <<END\nx\nEND', 'likely file /p/a'],
  ['one for a device writes no file', 'cat > /dev/null <<END\nx\nEND', 'nothing'],
  ['one for a path with a variable writes no known file', 'cat > $X <<END\nx\nEND', 'named anywhere'],
  ['one in a failed command is not known', 'cat > a <<END\nx\nEND', 'likely file /p/a', FAILED],
])('a here-document: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['cd is followed', 'cd sub && rm a', 'likely file /p/sub/a, removed /p/sub/a'],
  ['pushd is followed', 'pushd sub; tee a', 'likely file /p/sub/a'],
  ['popd makes it unknown', 'popd; tee a', 'named anywhere ending /a'],
  ['cd to a variable makes it unknown', 'cd $X; tee a', 'named anywhere ending /a'],
  ['cd - makes it unknown', 'cd -; tee a', 'named anywhere ending /a'],
  ['cd with two operands makes it unknown', 'cd old new; tee a', 'named anywhere ending /a'],
  [
    'cd that complained makes it unknown',
    'cd sub; tee a',
    'named anywhere ending /a',
    { output: 'cd: sub: not found' },
  ],
  ['cd is followed in a command that failed', 'cd sub && tee a', 'likely file /p/sub/a', FAILED],
  ['nothing counts after a cd that may not have run', 'ls && cd sub; rm /q/a', 'likely file /q/a'],
  ['a sure cd leaves the next command sure', 'cd sub; rm a', 'likely file /p/sub/a, removed /p/sub/a'],
  ['cd ends with its subshell', '(cd sub; tee a); tee b', 'likely file /p/sub/a, likely file /p/b'],
  ['cd ends with its sh -c', "sh -c 'cd sub'; tee a", 'likely file /p/a'],
  ['cd ends with its detached statement', 'cd sub & tee a', 'likely file /p/a'],
  ['cd after a test makes it unknown', 'test -d sub && cd sub; sed -i s/a/b/ a', 'named anywhere ending /a'],
  ['cd after a test holds within its chain', 'test -d sub && cd sub && tee a; ls', 'likely file /p/sub/a'],
  ['cd does not hold for what runs where it fails', 'cd sub || tee a', 'named anywhere ending /a'],
  ['cd holds where its failure would end the script', 'cd sub || exit 1; tee a', 'likely file /p/sub/a'],
  ['cd outlasts a group', '{ cd sub; }; tee a', 'likely file /p/sub/a'],
  ['cd under a condition makes it unknown', 'if true; then cd sub; fi; tee a', 'named anywhere ending /a'],
  ['a condition without cd leaves it known', 'if true; then ls; fi; tee a', 'likely file /p/a'],
  ['a relative cd leaves it unknown', 'cd sub; tee a', 'named anywhere ending /a', NO_FOLDER],
  ['an absolute cd makes it known', 'cd /q; tee a', 'likely file /q/a', NO_FOLDER],
  ['an absolute path does not need it', 'rm /q/a', 'likely file /q/a, removed /q/a', NO_FOLDER],
])('the working folder: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

test.each([
  ['quotes are dropped', 'tee "a b"\'c\'', 'likely file /p/a bc'],
  ['a translated string is read as a quoted one', 'tee $"a"', 'likely file /p/a'],
  ['an empty word is no path', "rm ''", 'nothing'],
  ['a tilde is the home folder', 'tee ~/a', 'likely file ~/a'],
  ['a quoted tilde is a plain name', "tee '~/a'", 'likely file /p/~/a'],
  ['a glob names what it could match, and removes nothing', 'rm src/*.js', 'named /p/src ending .js'],
  ['a leading glob stays in the working folder', 'tool *.js', 'possible anywhere, named /p ending .js'],
  ['an extended glob counts as a glob', 'rm @(a|b).js', 'named /p ending .js'],
  ['braces count as a glob', 'rm {a,b}.js', 'named /p ending .js'],
  ['a leading variable may lead anywhere', 'rm "$X/a"', 'named anywhere ending /a'],
  ['a later variable stays in its folder', 'rm src/$X', 'named /p/src'],
  ['an absolute glob does not need the working folder', 'rm /q/*.js', 'named /q ending .js', NO_FOLDER],
  ['only the part after .. is a known ending', 'rm $X/b/../a', 'named anywhere ending /a'],
])('words: %s', (_, command, expected, run = {}) => {
  expect(effectsOf(command, run)).toBe(expected)
})

function valuesOf(field, command, output = '') {
  const writes = shellEffects({ command, cwd: '/p', output }).filter(({ type }) => type === 'possible-write')
  return writes.flatMap((write) => (write[field] === undefined ? [] : `${write.path || 'anywhere'}: ${write[field]}`))
}

test.each([
  ...['merge a', 'pull', 'checkout main', 'switch main', 'rebase main', 'cherry-pick a', 'revert a', '-C sub pull']
    .concat('checkout -b topic main', 'checkout -', 'reset --keep main')
    .map((action) => [action, ['anywhere: safe']]),
  ...['checkout -f main', 'switch --discard-changes main', 'reset --hard main'].map((action) => [
    action,
    ['anywhere: forced'],
  ]),
  ...['checkout main -- a', 'restore --source main a', 'restore --source=main a'].map((action) => [
    action,
    ['/p/a: forced'],
  ]),
  ...['stash', 'clean -fd', 'reset --hard', 'reset --hard HEAD', 'restore a', 'checkout -- a', 'checkout .', 'apply a']
    .concat('checkout HEAD -- a')
    .map((action) => [action, []]),
])('content from existing commits: git %s', (action, expected) => {
  expect(valuesOf('git', `git ${action}`)).toEqual(expected)
})

test.each([
  ['mv a b', ['/p/b: /p/a', '/p/b/a: /p/a']],
  ['mv -n a b', ['/p/b: /p/a', '/p/b/a: /p/a']],
  ['mv a b c', ['/p/c/a: /p/a', '/p/c/b: /p/b']],
  ['mv -t c a b', ['/p/c/a: /p/a', '/p/c/b: /p/b']],
  ['mv *.js c', ['/p/c: ', '/p/c: ']],
  ['git -C sub mv a b', ['/p/sub/b: /p/sub/a', '/p/sub/b/a: /p/sub/a']],
  ['cp a b', []],
])('the sources of a move that may have failed: %s', (command, expected) => {
  expect(valuesOf('movedFrom', command, null).sort()).toEqual(expected.sort())
})

test.each([
  ['tee a & tee b', ['/p/a: true']],
  ['nohup tee a > log &', ['/p/log: true', '/p/a: true']],
  ['(sleep 1; tee a) &', ['/p/a: true']],
  ['(tee a &); tee b', ['/p/a: true']],
  ['tee a & wait', []],
])('detached writes: %s', (command, expected) => {
  expect(valuesOf('isDetached', command)).toEqual(expected)
})

test.each([
  ['rm src/*.js', ['src/a.js', 'src/x.js/b'], ['src/a.ts', 'src/a.json', 'src/deep/a.js', 'a.js', 'src2/a.js']],
  ['rm -r src/test_*', ['src/test_a', 'src/test_b/c'], ['src/a', 'src/deep/test_a']],
  ['rm */a.js', ['src/a.js'], ['a.js', 'src/ba.js', 'src/deep/a.js']],
  ['rm src/**/*.js', ['src/a.js', 'src/deep/er/a.js'], ['src/a.ts']],
  ['rm {src/a,b}.js', ['src/a.js', 'b.js'], ['b.ts']],
  ['rm src/*/../../a', ['a'], ['b']],
  ["find src -name '*.js' -delete", ['src/deep/a.js'], ['src/a.ts']],
  ["find src ! -name '*.js' -delete", ['src/a.ts'], ['a.ts']],
])('a glob reaches only what it could match: %s', (command, reached, others) => {
  const [write] = shellEffects({ command, cwd: '/p', output: '' })
  expect([...reached, ...others].filter((path) => mayReach(write, `/p/${path}`))).toEqual(reached)
})
