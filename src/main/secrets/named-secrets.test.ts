// Both rates of masking, on code as it is ordinarily written. docs/reference/sharing.md gives the counts.

import { expect, test } from 'vitest'
import { promptLabel, replyLabel } from '../history/message-labels.ts'
import { findSecrets } from './secrets.ts'

const VALUES = ['aB3dE6gH9jK2mN5p', 'Tr0ub4dor&3x', '%9fKq7ZpLm4w']

/** § is the secret, and ¤ a dollar sign. */
const HOLDING = {
  TypeScript: [
    'const apiKey: string = "§"',
    "let token: string | undefined = '§'",
    'const secret = `§`',
    "private readonly password?: string = '§'",
    "process.env['GITHUB_TOKEN'] = '§'",
    "const clientSecret =\n  '§'",
    "headers.set('x-api-key', '§')",
    "{ user: 'app', password: '§' }",
  ],
  Python: [
    'password: str = "§"',
    'api_key: Optional[str] = "§"',
    'os.environ["OPENAI_API_KEY"] = "§"',
    'SECRET_KEY = b"§"',
    "token = r'§'",
    'os.getenv("DB_PASSWORD", "§")',
    'SECRET = (\n    "§"\n)',
    'password = QQQ§QQQ',
    'connect(host="db", password="§")',
  ],
  PHP: ["define('DB_PASSWORD', '§');", "'password' => '§',", "¤config['api_key'] = '§';"],
  Go: [
    'apiKey := "§"',
    'var password string = "§"',
    'secret := []byte("§")',
    'os.Setenv("API_TOKEN", "§")',
    'Token: `§`,',
  ],
  Rust: ['const API_KEY: &str = "§";', 'static TOKEN: &\'static str = "§";', 'let secret = String::from("§");'],
  'Java, Kotlin and C#': [
    'String password = "§";',
    'props.put("db.password", "§");',
    'val apiKey: String? = "§"',
    'var secret = @"§";',
  ],
  'C, Ruby and R': ['#define API_KEY "§"', 'char password[] = "§";', "ENV['SECRET'] ||= '§'", 'token <- "§"'],
  Shell: ['export DB_PASSWORD=§', 'login --token §', 'ENV API_KEY §', '¤env:API_KEY = "§"', 'API_TOKEN ?= §'],
  'YAML and INI': [
    'password: §',
    'password:\n  §\nport: 1',
    'secret: >-\n  §\n',
    '- name: DB_PASSWORD\n  value: §',
    'spring.datasource.password=§',
    'Server=db;Password=§;Port=1',
  ],
  XML: [
    '<password>§</password>',
    '<a:ApiKey type="x">\n  §\n</a:ApiKey>',
    '<add key="DbPassword" value="§" />',
    '<secret><![CDATA[§]]></secret>',
  ],
  Markdown: ['**Password:** §', '- **API key**: `§`', '**Token:** § (expires soon)', 'Password: `§`'],
}

const ORDINARY = {
  TypeScript: [
    'token: Uint8Array',
    'secret: Base64String,',
    'privateKey: Ed25519PrivateKey',
    'type={isPassword ? "password" : "text"}',
    "const type = hidden\n  ? 'password'\n  : 'text'",
    "case 'password': return 'lock'",
    "if (field.password === 'abcd1234') fail()",
    'const token: string = await load()',
    'const token = `Bearer ¤{key}`',
    "const fields = ['password', 'username']",
    "t('password', 'Mot de passe')",
    "{ password: 'Enter your password' }",
    '"password": "Password",',
    '(token: string) => "abcd1234"',
    'const secret = base64Secret',
  ],
  Python: [
    'def login(password: str, user: str = "guest"):',
    'if not password:\n    raise ValueError("missing")',
    'if token:\n    use_v2_api()',
    'password: str = None',
    'token, value = get_atom(value[1:])',
    'token = oauth2_token',
    'password = os.environ["DB_PASSWORD"]',
    'url = "password=%s" % quote(password)',
    'password = "%(password)s"',
    'password = f"{prefix}1234"',
  ],
  PHP: [
    "define('DB_PASSWORD', getenv('DB_PASSWORD'));",
    "'password' => 'required',",
    "¤password = ¤_POST['password'];",
  ],
  Go: [
    'Token  *oauth2.Token',
    'token: oauth2.Token{},',
    'Password string `json:"password"`',
    'secret := sha256.Sum256(b)',
  ],
  Rust: ['secret: [u8; 32],', 'token: Secp256Key,', 'let token: Token = Token::Ident("abcd1234");'],
  'Java, Kotlin and C#': [
    'List<Token> tokens = lex("abcd1234");',
    'val token: OAuth2AccessToken',
    'Task<Password> Load();',
  ],
  C: ['#define CKO_SECRET_KEY 0x00000004UL'],
  Shell: ['PASSWORD=\nPORT=8080', 'set TOKEN=%CI_TOKEN%', 'login --password-stdin', 'TOKEN="¤(cat token2.txt)"'],
  'YAML and INI': [
    'password:\n  type: string',
    'secret:\n  secretName: tls-2026',
    'token: ¤{{ secrets.TOKEN2 }}',
    '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:',
    'max_token: 40960000',
  ],
  XML: [
    '<password>¤{env.PASSWORD}</password>',
    '<input type="password" value="">',
    'login <user> <password> and <b>wait</b>',
  ],
  Markdown: [
    '**Password:** required',
    '**Password:** the one that you chose',
    '**Token:** see below',
    'Set the password: it is asked once.',
  ],
}

const cases = (table) =>
  Object.entries(table).flatMap(([language, lines]) =>
    lines.map((line) => [language, line.replaceAll('¤', '$').replaceAll('QQQ', '"'.repeat(3))]),
  )
const found = (text) => findSecrets(text).map((span) => text.slice(...span))

test.each(cases(HOLDING))('%s: finds the secret in %j, and no more', (_, around) => {
  expect(VALUES.map((value) => found(around.replace('§', value)))).toEqual(VALUES.map((value) => [value]))
})

test.each(cases(ORDINARY))('%s: finds none in %j', (_, text) => {
  expect(found(text)).toEqual([])
})

test.each([
  'getpass("Enter the password: ", stream, "utf-8")',
  "console.log('password: ' + mask(user) + '!')",
  'cout << "Password: " << hidden << "\\n";',
  'label = "New password: " if fresh else "Again"',
  "echo 'password='.$hash.'&next';",
  'print("The user\'s password: "); read(line); print("ok")',
  '{"code":"ask(\\"Password: \\", user, \\"x\\")"}',
])('the code between two string literals is no secret: %s', (code) => {
  expect(findSecrets(code)).toEqual([])
})

test.each([
  'ask("Password: ", { password: "+aB3dE6gH9" })',
  '{"user": "a", "password": "+aB3dE6gH9"}',
  "Don't use password: '+aB3dE6gH9'",
  'run("login password: \\"+aB3dE6gH9\\"")',
])('a secret that starts like code is still found: %s', (code) => {
  expect(findSecrets(code)).toHaveLength(1)
  expect(JSON.stringify(findSecrets(code))).toContain(String(code.indexOf('+aB3')))
})

test.each([
  '{"user": "app", "password": "hunter two"}',
  '[{"name": "DB_PASSWORD", "value": "aB3dE6gH9"}]',
  '<api_key>aB3dE6gH9</api_key>',
  '<session_state>\n<password>aB3dE6gH9</password>\n</session_state>',
])('a label keeps the name by which the secret in %j is found', (message) => {
  for (const label of [promptLabel(message), replyLabel(message)]) expect(findSecrets(label)).toHaveLength(1)
})
