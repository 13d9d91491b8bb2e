// Microsoft's SDK against the sandbox, so that our client and our server cannot drift off together.
'use strict';
globalThis.crypto ??= require('node:crypto').webcrypto; // Debian's Node 18 lacks the global.

const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { after, before, describe, it } = require('node:test');
const { ServiceBusAdministrationClient, ServiceBusClient } = require('@azure/service-bus');

const project = `
[queues.plain]
[queues.batches]
[queues.settled]
max_deliveries = 2
[queues.brief]
lock_seconds = 1
[queues.at-most-once]
[queues.in]
[queues.workers]
[topics.out.subscriptions.changed]
filter = "IsDuplicate = 'FALSE'"
forward_to = "workers"
[[dedupe]]
name = "dedupe"
from = "in"
to = "out"
compare = "json"
`;
const noRetries = { retryOptions: { maxRetries: 0 } };
const manualLocks = { maxAutoLockRenewalDurationInMs: 0 };

describe('the sandbox', () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'weir-sdk-'));
  const config = path.join(folder, 'weir.toml');
  const env = { ...process.env, WEIR_DATA: folder, WEIR_CONFIG: config, WEIR_BUS: undefined, NO_PROXY: '127.0.0.1' };
  const weirctl = (...args) => execFileSync(process.env.WEIRCTL, [...args, '--json'], { env }).toString();
  let sandbox, connection, client;

  const admin = () => new ServiceBusAdministrationClient(connection);
  const send = (entity, messages) => client.createSender(entity).sendMessages(messages);
  async function receive(receiver, count = 1) {
    const messages = [];
    while (messages.length < count) {
      const more = await receiver.receiveMessages(count - messages.length, { maxWaitTimeInMs: 20000 });
      assert.notEqual(more.length, 0);
      messages.push(...more);
    }
    return messages;
  }

  before(async () => {
    process.env.NO_PROXY = env.NO_PROXY;
    fs.writeFileSync(config, project);
    sandbox = spawn(process.env.WEIRCTL, ['sandbox', '--port', '0'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    [connection] = await once(readline.createInterface(sandbox.stdout), 'line');
    client = new ServiceBusClient(connection, noRetries);
  });

  after(async () => {
    await client.close();
    sandbox.kill();
    await once(sandbox, 'exit');
    fs.rmSync(folder, { recursive: true });
  });

  it('sends, peeks, receives and completes', async () => {
    const applicationProperties = { text: '007', number: 7, flag: true };
    await send('plain', { body: { a: 1 }, messageId: 'm1', subject: 's', applicationProperties });
    const receiver = client.createReceiver('plain', manualLocks);
    const [peeked] = await receiver.peekMessages(10);
    assert.equal(peeked.sequenceNumber.toNumber(), 1);

    const [message] = await receive(receiver);
    assert.deepEqual([message.body, message.messageId, message.subject, message.deliveryCount], [{ a: 1 }, 'm1', 's', 0]);
    assert.deepEqual(message.applicationProperties, applicationProperties);
    assert.ok(message.lockedUntilUtc > message.enqueuedTimeUtc);
    assert.ok((await receiver.renewMessageLock(message)) > message.enqueuedTimeUtc);
    await receiver.completeMessage(message);
    assert.deepEqual(await receiver.peekMessages(10, { fromSequenceNumber: peeked.sequenceNumber }), []);
    assert.deepEqual(await receiver.receiveMessages(5, { maxWaitTimeInMs: 100 }), []);
  });

  it('takes batches apart, and only batches', async () => {
    const looksLikeAMessage = Buffer.from('005375a00178', 'hex');
    const large = Buffer.alloc(100_000, 'x');
    await send('batches', [{ body: 'first' }, { body: large }, { body: large }]);
    await send('batches', { body: looksLikeAMessage });
    const peeked = await client.createReceiver('batches').peekMessages(10);
    assert.deepEqual(peeked.map((message) => message.body), ['first', large, large, looksLikeAMessage]);
  });

  it('abandons and dead-letters', async () => {
    await send('settled', [{ body: 'abandoned' }, { body: 'rejected' }]);
    const receiver = client.createReceiver('settled', manualLocks);
    await receiver.abandonMessage((await receive(receiver))[0], { tried: 'once' });
    const [again] = await receive(receiver);
    assert.deepEqual([again.body, again.deliveryCount, again.applicationProperties.tried], ['abandoned', 1, 'once']);
    await receiver.abandonMessage(again);
    await receiver.deadLetterMessage((await receive(receiver))[0], { deadLetterReason: 'Why', deadLetterErrorDescription: 'Because' });

    const deadLetters = client.createReceiver('settled', { subQueueType: 'deadLetter', ...manualLocks });
    const dead = await receive(deadLetters, 2);
    assert.deepEqual(dead.map((message) => message.deadLetterReason), ['MaxDeliveryCountExceeded', 'Why']);
    assert.equal(dead[1].deadLetterErrorDescription, 'Because');
    await deadLetters.completeMessage(dead[0]);
    const counts = await admin().getQueueRuntimeProperties('settled');
    assert.deepEqual([counts.activeMessageCount, counts.deadLetterMessageCount], [0, 1]);
  });

  it('takes a message back when its lock ends', async () => {
    await send('brief', { body: 'slow' });
    const first = client.createReceiver('brief', manualLocks);
    const [lost] = await receive(first);
    assert.equal((await receive(client.createReceiver('brief', manualLocks)))[0].deliveryCount, 1);
    await assert.rejects(first.completeMessage(lost), { code: 'MessageLockLost' });
  });

  it('receives and deletes', async () => {
    await send('at-most-once', { body: 'gone' });
    await receive(client.createReceiver('at-most-once', { receiveMode: 'receiveAndDelete' }));
    assert.equal(weirctl('peek', 'at-most-once'), '');
  });

  it('creates entities for the administration client', async () => {
    const administration = admin();
    const queue = await administration.createQueue('made', { maxDeliveryCount: 3, lockDuration: 'PT2M' });
    assert.deepEqual([queue.maxDeliveryCount, queue.lockDuration], [3, 'PT120S']);
    await assert.rejects(administration.createQueue('MADE'), { statusCode: 409 });
    await administration.createTopic('news');
    const defaultRuleOptions = { name: 'large', filter: { sqlExpression: 'n > 1' } };
    await administration.createSubscription('news', 'some', { forwardTo: 'made', defaultRuleOptions });
    await send('news', [1, 2].map((n) => ({ body: n, applicationProperties: { n } })));
    assert.equal(JSON.parse(weirctl('peek', 'made')).body, '2');
  });

  it('defers, and receives by sequence number', async () => {
    await admin().createQueue('deferring');
    await send('deferring', [{ body: 'fetched' }, { body: 'recovered' }]);
    const receiver = client.createReceiver('deferring', manualLocks);
    const messages = await receive(receiver, 2);
    for (const message of messages) await receiver.deferMessage(message);
    assert.deepEqual((await receiver.peekMessages(2)).map((message) => message.state), ['deferred', 'deferred']);
    const [fetched] = await receiver.receiveDeferredMessages(messages[0].sequenceNumber);
    await receiver.completeMessage(fetched);
    weirctl('deferred', 'recover', 'deferring', '--sequence', '2', '--yes');
    assert.deepEqual([fetched.body, (await receive(receiver))[0].body], ['fetched', 'recovered']);
  });

  it('schedules, cancels and expires', async () => {
    await admin().createQueue('timed', { deadLetteringOnMessageExpiration: true });
    const sender = client.createSender('timed');
    const receiver = client.createReceiver('timed', manualLocks);
    const numbers = await sender.scheduleMessages([{ body: 'never' }], new Date(Date.now() + 3_600_000));
    assert.equal((await receiver.peekMessages(1))[0].state, 'scheduled');
    assert.equal((await admin().getQueueRuntimeProperties('timed')).scheduledMessageCount, 1);
    await sender.cancelScheduledMessages(numbers);
    await sender.sendMessages({ body: 'brief', timeToLive: 200 });
    const [expired] = await receive(client.createReceiver('timed', { subQueueType: 'deadLetter', ...manualLocks }));
    assert.equal(expired.deadLetterReason, 'TTLExpiredException');
    const due = new Date(Date.now() + 500);
    await sender.scheduleMessages({ body: 'soon' }, due);
    const [soon] = await receive(receiver);
    assert.ok(soon.body === 'soon' && soon.enqueuedTimeUtc >= due);
  });

  it('accepts sessions, with their locks and state', async () => {
    await admin().createQueue('talks', { requiresSession: true });
    for (const body of ['a1', 'b1', 'a2']) await send('talks', { body, sessionId: body[0] });
    const first = await client.acceptNextSession('talks', manualLocks);
    await assert.rejects(client.acceptSession('talks', 'a'), { code: 'SessionCannotBeLocked' });
    const second = await client.acceptNextSession('talks', manualLocks);
    assert.deepEqual((await second.peekMessages(5)).map((message) => message.body), ['b1']);
    const messages = await receive(first, 2);
    assert.deepEqual(messages.map((message) => message.body), ['a1', 'a2']);
    assert.ok((await first.renewSessionLock()) > new Date());
    await first.setSessionState({ step: 1 });
    await first.completeMessage(messages[0]);
    await first.close();
    const again = await client.acceptSession('talks', 'a', manualLocks);
    assert.deepEqual([await again.getSessionState(), (await receive(again))[0].deliveryCount], [{ step: 1 }, 0]);
  });

  it('manages rules, over AMQP and over HTTP', async () => {
    await admin().createTopic('ruled');
    await admin().createSubscription('ruled', 's');
    const manager = client.createRuleManager('ruled', 's');
    const correlation = { subject: 'red', applicationProperties: { size: 5 } };
    await manager.deleteRule('$Default');
    await manager.createRule('big', { sqlExpression: 'n > 10' }, { sqlExpression: "SET kind = 'big'" });
    await admin().createRule('ruled', 's', 'red', correlation);
    await assert.rejects(manager.createRule('RED', correlation));
    for (const source of [manager.listRules(), admin().listRules('ruled', 's')]) {
      const rules = [];
      for await (const { name, filter, action } of source)
        rules.push([name, filter.sqlExpression ?? [filter.subject, filter.applicationProperties], action.sqlExpression]);
      assert.deepEqual(rules, [['big', 'n > 10', "SET kind = 'big'"], ['red', ['red', { size: 5 }], undefined]]);
    }
    await send('ruled', [{ body: 1, applicationProperties: { n: 11 } }, { body: 2, ...correlation }, { body: 3, subject: 'red' }]);
    const selected = await client.createReceiver('ruled', 's').peekMessages(5);
    assert.deepEqual(selected.map((message) => [message.body, message.applicationProperties.kind]), [[1, 'big'], [2, undefined]]);
    await admin().deleteRule('ruled', 's', 'red');
    assert.equal(await admin().ruleExists('ruled', 's', 'red'), false);
  });

  it('lists in pages, updates and deletes for the administration client', async () => {
    assert.equal((await admin().getNamespaceProperties()).messagingSku, 'Standard');
    await admin().createTopic('wide');
    for (let n = 0; n < 7; ++n) await admin().createSubscription('wide', `s${n}`);
    const sizes = [];
    for await (const page of admin().listSubscriptions('wide').byPage({ maxPageSize: 3 })) sizes.push(page.length);
    assert.deepEqual(sizes, [3, 3, 1]);
    await admin().deleteTopic('wide');
    assert.equal(await admin().subscriptionExists('wide', 's0'), false);

    const queue = await admin().createQueue('switched', { defaultMessageTimeToLive: 'PT1H' });
    await admin().updateQueue({ ...queue, maxDeliveryCount: 4 });
    weirctl('entity', 'disable', 'switched');
    const changed = await admin().getQueue('switched');
    assert.deepEqual([changed.status, changed.maxDeliveryCount, changed.defaultMessageTimeToLive], ['Disabled', 4, 'PT3600S']);
    await assert.rejects(send('switched', { body: 1 }), { code: 'MessagingEntityDisabled' });
  });

  it('reads a dead letter that Weir has replayed', async () => {
    await admin().createQueue('again');
    const sent = { body: { a: 1 }, messageId: 'm1', subject: 's', timeToLive: 600_000, applicationProperties: { n: 7 } };
    await send('again', sent);
    const receiver = client.createReceiver('again', manualLocks);
    await receiver.deadLetterMessage((await receive(receiver))[0], { deadLetterReason: 'Why', deadLetterErrorDescription: 'So' });
    assert.equal(JSON.parse(weirctl('dlq', 'replay', 'again', '--yes')).done, 1);
    const [copy] = await receive(receiver);
    assert.deepEqual([copy.body, copy.subject, copy.timeToLive, copy.deliveryCount], [{ a: 1 }, 's', 600_000, 0]);
    assert.deepEqual(copy.applicationProperties, { n: 7, WeirOriginalId: 'm1', WeirReplayCount: 1 });
  });

  it('refuses what Azure refuses', async () => {
    await assert.rejects(send('nowhere', { body: 1 }), { code: 'MessagingEntityNotFound' });
    await assert.rejects(send('plain', { body: Buffer.alloc(300_000) }), { code: 'MessageSizeExceeded' });
    const stranger = new ServiceBusClient(connection.replace('SharedAccessKey=', 'SharedAccessKey=x'), noRetries);
    await assert.rejects(stranger.createSender('plain').sendMessages({ body: 1 }), { code: 'UnauthorizedAccess' });
    await stranger.close();
  });

  it('feeds the dedupe stage, and reads what it forwards', async () => {
    const update = (PrimaryKey, body) => ({ body, applicationProperties: { ProcessName: 'P', PrimaryKey } });
    await send('in', [update(42, { a: 1, b: 2 }), update('42', { b: 2, a: 1 }), update(42, { a: 3 }), update(null, {})]);
    assert.deepEqual(JSON.parse(weirctl('run', '--until-idle')).dedupe,
      { received: 4, new: 1, changed: 1, duplicate: 1, stale: 0, dead_lettered: 1 });
    const changes = await receive(client.createReceiver('workers', manualLocks), 2);
    assert.deepEqual(changes.map((message) => message.body), [{ a: 1, b: 2 }, { a: 3 }]);
    assert.equal(changes[0].applicationProperties.IsDuplicate, 'FALSE');
  });
});
