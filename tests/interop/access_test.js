// The ways into a bus, through servers that Weir's code has no part in: TLS with a private CA,
// WebSockets, an HTTP proxy and Entra ID's token endpoint. The sandbox stands behind them.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const crypto = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { pipeline } = require('node:stream');
const { after, before, describe, it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const tls = require('node:tls');
const { WebSocketServer, createWebSocketStream } = require('ws');

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'weir-access-'));
const file = (name) => path.join(folder, name);
const clientSecret = 'principal~secret+1';
const proxyPassword = 'proxy-secret';
const servers = [];
const isWindows = 'WEIR_UNDER_WINE' in process.env;
const secrets = [clientSecret, proxyPassword];

function makeCertificates() {
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
  const fresh = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
  openssl(`${fresh} -subj /CN=Test-CA -keyout ca.key -out ca.pem`);
  openssl(`${fresh} -subj /CN=Other-CA -keyout other.key -out other.pem`);
  openssl(`${fresh} -subj /CN=localhost -CA ca.pem -CAkey ca.key -keyout server.key -out server.pem` +
    ' -addext subjectAltName=DNS:localhost,DNS:bus.invalid -addext basicConstraints=CA:FALSE');
  // Wine cannot load the store in which Qt would look for the issuer, so there the server sends it.
  const chain = ['server.pem', ...(isWindows ? ['ca.pem'] : [])].map((name) => fs.readFileSync(file(name)));
  return { key: fs.readFileSync(file('server.key')), cert: Buffer.concat(chain) };
}

async function listen(server) {
  servers.push(server.listen(0, '127.0.0.1'));
  await once(server, 'listening');
  return server.address().port;
}

function join(stream, port) {
  const far = net.connect({ host: '127.0.0.1', port, noDelay: true });
  for (const [from, to] of [[stream, far], [far, stream]]) from.on('error', () => to.destroy()).pipe(to);
}

function start(args, variables = {}) {
  const env = { PATH: `${folder}:${process.env.PATH}`, LANG: 'C.UTF-8', WEIR_DATA: file('client'), ...variables };
  const child = spawn(process.env.WEIRCTL, [...args, '--config', file('weir.toml')], { env });
  const output = { out: '', err: '' };
  child.stdout.on('data', (text) => (output.out += text));
  child.stderr.on('data', (text) => (output.err += text));
  child.ending = once(child, 'close').then(([status]) => {
    if (args[0] !== 'sandbox')
      for (const secret of secrets) assert.ok(!(output.out + output.err).includes(secret), 'a secret was shown');
    return { status, out: output.out, err: output.err.replace(/^GnuTLS error.*\n/gm, '') }; // Wine's own.
  });
  return child;
}

const weirctl = (...args) => start(...args).ending;

async function works(args, variables) {
  const { status, out, err } = await weirctl(args, variables);
  assert.equal(status, 0, err);
  return out;
}

async function failsWith(pattern, args, variables) {
  const { status, err } = await weirctl(args, variables);
  assert.match(err, pattern);
  assert.equal(status, 1);
}

describe('getting in', () => {
  const tunnels = [];
  const issued = [];
  let sandbox, keyName, key, tlsPort, webSocketPort, proxyPort, entra;
  const ca = { WEIR_CA_FILE: file('ca.pem') };
  const withKey = (port, host = 'localhost') =>
    `Endpoint=sb://${host}:${port}/;SharedAccessKeyName=${keyName};SharedAccessKey=${key}`;

  function jwt(seconds) {
    const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const signed = `${part({ alg: 'HS256' })}.${part({ exp: Math.ceil(Date.now() / 1000) + seconds })}`;
    secrets.push(`${signed}.${crypto.createHmac('sha256', key).update(signed).digest('base64url')}`);
    return secrets.at(-1);
  }

  async function roundTrip(variables) {
    const body = crypto.randomBytes(100_000).toString('hex');
    fs.writeFileSync(file('body.txt'), body);
    await works(['send', 'q', file('body.txt')], variables);
    const peeked = (await works(['peek', 'q', '--json'], variables)).trim().split('\n');
    assert.equal(JSON.parse(peeked.at(-1)).body, body);
  }

  async function startEntra(certificate) {
    const port = await listen(https.createServer(certificate, async (request, response) => {
      const form = new URLSearchParams((await once(request, 'data')).toString());
      const assertion = form.get('client_assertion_type') === 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer' &&
        form.get('client_assertion');
      const isGood = request.url === '/tenant/oauth2/v2.0/token' && (form.get('client_secret') ?? assertion) === clientSecret &&
        form.get('scope') === 'https://servicebus.azure.net//.default';
      const seconds = Number(form.get('client_id'));
      issued.push(seconds);
      response.writeHead(isGood ? 200 : 401).end(JSON.stringify(isGood
        ? { access_token: jwt(seconds), expires_in: seconds }
        : { error_description: `AADSTS7000215: Invalid client secret ${form.get('client_secret')}` }));
    }));
    return { ...ca, AZURE_AUTHORITY_HOST: `https://localhost:${port}` };
  }

  before(async () => {
    fs.writeFileSync(file('weir.toml'), "[queues.q]\n[queues.in]\n[queues.out]\n[[dedupe]]\nname = 'd'\nfrom = 'in'\nto = 'out'");
    sandbox = start(['sandbox', '--port', '0'], { WEIR_DATA: file('host') });
    const [line] = await once(readline.createInterface(sandbox.stdout), 'line');
    const [, busPort, ...login] = /:(\d+);SharedAccessKeyName=(.*);SharedAccessKey=(.*);/.exec(line);
    [keyName, key] = login;
    secrets.push(key);

    const certificate = makeCertificates();
    tlsPort = await listen(tls.createServer(certificate, (socket) => join(socket, busPort)));
    const web = https.createServer(certificate, (request, response) => request.pipe(http.request(
      { host: '127.0.0.1', port: busPort, path: request.url, method: request.method, headers: request.headers },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))));
    new WebSocketServer({ server: web, path: '/$servicebus/websocket' }).on('connection', (socket) => {
      assert.equal(socket.protocol, 'AMQPWSB10');
      join(createWebSocketStream(socket), busPort);
    });
    webSocketPort = await listen(web);
    proxyPort = await listen(http.createServer().on('connect', (request, socket) => {
      socket.on('error', () => {});
      if (request.headers['proxy-authorization'] !== `Basic ${btoa(`me:${proxyPassword}`)}`)
        return socket.end('HTTP/1.1 407 Login\r\nProxy-Authenticate: Basic realm="p"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n');
      tunnels.push(request.url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      join(socket, request.url.split(':')[1]);
    }));
    entra = await startEntra(certificate);
  });

  after(async () => {
    sandbox.kill();
    await sandbox.ending;
    for (const server of servers) server.close().unref();
    fs.rmSync(folder, { recursive: true });
  });

  it('works over TLS with a private CA', async () => {
    const variables = { ...ca, WEIR_BUS: withKey(tlsPort) };
    await roundTrip(variables);
    assert.match(await works(['status'], variables), /^q +1 /m);
    assert.match(await works(['doctor'], variables), /ok +TLS +The certificate is from Test-CA/);
  });

  it('reads TLS records that come a byte at a time', async () => {
    const port = await listen(net.createServer({ noDelay: true }, (near) => {
      const trickle = async function* (chunks) {
        let rest = Buffer.alloc(0);
        for await (const chunk of chunks) {
          rest = Buffer.concat([rest, chunk]);
          for (let end; rest.length >= 5 && rest.length >= (end = 5 + rest.readUInt16BE(3)); rest = rest.subarray(end)) {
            yield rest.subarray(0, 5); // Wine misjudges a record's length from part of its header.
            for (const byte of rest.subarray(5, end)) yield Buffer.of(byte);
          }
        }
      };
      pipeline(near, net.connect(tlsPort, '127.0.0.1'), trickle, near, () => {});
    }));
    await roundTrip({ ...ca, WEIR_BUS: withKey(port) });
  });

  it('works as a plain broker over amqps', async () => {
    const url = `amqps://${keyName}:${encodeURIComponent(key)}@localhost:${tlsPort}`;
    await works(['compose', 'q', 'plain'], { ...ca, WEIR_BUS: url });
    await failsWith(/neither lists nor counts/, ['status'], { ...ca, WEIR_BUS: url });
  });

  it('works over WebSockets', async () => {
    const variables = { ...ca, WEIR_BUS: `${withKey(webSocketPort)};TransportType=AmqpWebSockets` };
    await roundTrip(variables);
    await works(['doctor'], variables);
  });

  it('works through a proxy, and says when that wants a login', async () => {
    for (const bus of [withKey(tlsPort), `${withKey(webSocketPort)};TransportType=AmqpWebSockets`]) {
      tunnels.length = 0;
      const variables = { ...ca, WEIR_BUS: bus, WEIR_PROXY: `http://me:${proxyPassword}@127.0.0.1:${proxyPort}` };
      await roundTrip(variables);
      await works(['status'], variables);
      assert.ok(tunnels.length >= 3);
      for (const command of [['peek', 'q'], ['status']])
        await failsWith(/proxy wants a login/, command, { ...variables, WEIR_PROXY: `http://127.0.0.1:${proxyPort}` });
    }
  });

  it('refuses an untrusted certificate and a wrong host name, on every path', async () => {
    const sockets = ';TransportType=AmqpWebSockets';
    for (const [command, port, transport] of [[['peek', 'q'], tlsPort, ''], [['status'], tlsPort, ''],
      [['doctor'], tlsPort, ''], [['peek', 'q'], webSocketPort, sockets]]) {
      // Without a CA file, libcurl leaves the check to Schannel, and Wine's makes none.
      const trust = isWindows && command[0] === 'status' ? { WEIR_CA_FILE: file('other.pem') } : {};
      await failsWith(/TLS failed.*certificate/, command, { ...trust, WEIR_BUS: withKey(port) + transport });
      await failsWith(/TLS failed.*host name/, command, { ...ca, WEIR_BUS: withKey(port, '127.0.0.1') + transport });
    }
  });

  it('names a wrong key and an expired token', async () => {
    secrets.push('wrong-key');
    const expired = 'SharedAccessSignature=SharedAccessSignature sr=q&sig=wrong-key&se=1700000000&skn=k';
    for (const command of [['peek', 'q'], ['status']]) {
      await failsWith(/key or its name is wrong/, command, { ...ca, WEIR_BUS: withKey(tlsPort).replace(key, 'wrong-key') });
      await failsWith(/token expired at 2023-11-14/, command, { ...ca, WEIR_BUS: `Endpoint=sb://localhost:${tlsPort};${expired}` });
    }
  });

  it('signs in as a service principal', async () => {
    const principal = { ...entra, WEIR_BUS: `sb://localhost:${tlsPort}`, AZURE_TENANT_ID: 'tenant', AZURE_CLIENT_ID: '3600' };
    await roundTrip({ ...principal, AZURE_CLIENT_SECRET: clientSecret });
    await works(['status'], { ...principal, AZURE_CLIENT_SECRET: clientSecret });
    secrets.push('stale-secret');
    await failsWith(/AADSTS7000215/, ['status'], { ...principal, AZURE_CLIENT_SECRET: 'stale-secret' });
  });

  it('signs in as a workload', async () => {
    fs.writeFileSync(file('federated'), `${clientSecret}\n`);
    await roundTrip({ ...entra, WEIR_BUS: `Endpoint=sb://localhost:${tlsPort};Authentication=Workload Identity`,
      AZURE_TENANT_ID: 'tenant', AZURE_CLIENT_ID: '3600', AZURE_FEDERATED_TOKEN_FILE: file('federated') });
  });

  it("signs in through the Azure CLI's login", { skip: isWindows && 'core/support/os_windows has az.cmd' }, async () => {
    const variables = { ...ca, TZ: 'UTC', WEIR_BUS: `Endpoint=sb://localhost:${tlsPort};Authentication=AzureCli` };
    const az = (script) => fs.writeFileSync(file('az'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const answer = (fields) => az(`[ "$4" = https://servicebus.azure.net/ ] && echo '${JSON.stringify(fields)}'`);
    const later = new Date(Date.now() + 3_600_000);
    answer({ accessToken: jwt(3600), expires_on: Math.floor(later / 1000) });
    await roundTrip(variables);
    answer({ accessToken: jwt(3600), expiresOn: later.toISOString().replace('T', ' ').replace('Z', '000') });
    await works(['status'], variables);
    answer({ accessToken: jwt(-60), expires_on: Math.floor(later / 1000) });
    await failsWith(/token expired/, ['peek', 'q'], variables);
    az('echo "Please run az login" >&2; exit 1');
    await failsWith(/run 'az login'/, ['status'], variables);
  });

  it('renews tokens of five seconds over a run of thirty', async () => {
    const bus = `Endpoint=sb://localhost:${tlsPort};TenantId=tenant;ClientId=5;ClientSecret=${clientSecret}`;
    const run = start(['run', '--json'], { ...entra, WEIR_BUS: bus });
    let sent = 0;
    for (const end = Date.now() + 30_000; Date.now() < end; await sleep(2000)) {
      const properties = ['--set', 'ProcessName=P', '--set', `PrimaryKey=${++sent}`];
      await works(['compose', 'in', 'x', ...properties], { ...ca, WEIR_BUS: withKey(tlsPort) });
    }
    run.kill(isWindows ? 'SIGINT' : 'SIGTERM'); // Wine makes Ctrl+C of the first.
    const { out, err } = await run.ending;
    assert.deepEqual([JSON.parse(out).dedupe.new, err], [sent, '']);
    assert.ok(issued.filter((seconds) => seconds === 5).length >= 6);
  });

  // These change the Wine prefix for good, and so come last.
  if (!isWindows) return;
  const setInRegistry = (key, name, type, value) =>
    execFileSync('wine', ['reg', 'add', key, '/f', '/v', name, '/t', type, '/d', value], { stdio: 'ignore' });

  it("trusts Windows's certificates, also beside a CA file", async () => {
    const { raw, fingerprint } = new crypto.X509Certificate(fs.readFileSync(file('ca.pem')));
    const hash = fingerprint.replaceAll(':', '');
    const property = (id, bytes) => Buffer.concat([Buffer.from(Uint32Array.of(id, 1, bytes.length).buffer), bytes]).toString('hex');
    setInRegistry(`HKLM\\Software\\Microsoft\\SystemCertificates\\Root\\Certificates\\${hash}`, 'Blob', 'REG_BINARY',
      property(3, Buffer.from(hash, 'hex')) + property(32, raw));
    for (const more of [{}, { WEIR_CA_FILE: file('other.pem') }]) {
      await roundTrip({ ...more, WEIR_BUS: withKey(tlsPort) });
      await works(['status'], { ...more, WEIR_BUS: withKey(webSocketPort) + ';TransportType=AmqpWebSockets' });
    }
  });

  it("takes Windows's proxy", async () => {
    const asked = [];
    const port = await listen(http.createServer().on('connect', (request, socket) => {
      asked.push(request.url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      join(socket, request.url.split(':')[1]);
    }));
    const settings = 'HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Internet Settings';
    const server = Buffer.from(`127.0.0.1:${port}`);
    const [format, changes, usesProxy] = [0x46, 1, 3];
    setInRegistry(`${settings}\\Connections`, 'DefaultConnectionSettings', 'REG_BINARY', Buffer.concat([
      Buffer.from(Uint32Array.of(format, changes, usesProxy, server.length).buffer), server, Buffer.alloc(40)]).toString('hex'));
    // Only the proxy knows this name.
    await roundTrip({ WEIR_BUS: withKey(tlsPort, 'bus.invalid') });
    const overWebSockets = { WEIR_BUS: `${withKey(webSocketPort, 'bus.invalid')};TransportType=AmqpWebSockets` };
    await roundTrip(overWebSockets);
    await works(['status'], overWebSockets);
    assert.deepEqual(new Set(asked), new Set([`bus.invalid:${tlsPort}`, `bus.invalid:${webSocketPort}`]));
  });
});
