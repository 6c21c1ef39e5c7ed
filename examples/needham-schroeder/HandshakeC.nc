#include "Handshake.h"

/** One run of the protocol. The initiator's dial says with whom, and any other node answers. */
module HandshakeC {
  uses {
    interface Boot;
    interface SplitControl as Radio;
    interface Packet;
    interface Read<uint16_t> as Dial;
    interface Cipher;
    interface Random;
    interface AMSend as SendOpening;
    interface AMSend as SendAnswer;
    interface AMSend as SendClosing;
    interface Receive as Opening;
    interface Receive as Answer;
    interface Receive as Closing;
  }
}
implementation {
  enum { IDLE, OPENED, ANSWERED, DONE };
  uint8_t state;
  uint16_t privateKey, peer, nonce;
  message_t packet;

  void *outgoing(uint8_t length) { return call Packet.getPayload(&packet, length); }

  bool unseal(void *payload, uint8_t length, uint8_t expected) {
    return length == expected && call Cipher.decrypt(privateKey, payload, length) == SUCCESS;
  }

  event void Boot.booted() {
    privateKey = privateKeyOf(TOS_NODE_ID);
    call Radio.start();
  }

  event void Radio.startDone(error_t error) {
    if (TOS_NODE_ID == INITIATOR) call Dial.read();
  }

  event void Dial.readDone(error_t error, uint16_t chosen) {
    opening_t *opening = outgoing(sizeof(opening_t));
    peer = chosen;
    opening->nonce = nonce = call Random.rand16();
    opening->name = TOS_NODE_ID;
    call Cipher.encrypt(publicKeyOf(peer), opening, sizeof *opening);
    if (call SendOpening.send(peer, &packet, sizeof *opening) == SUCCESS) state = OPENED;
  }

  event message_t *Opening.receive(message_t *message, void *payload, uint8_t length) {
    opening_t *opening = payload;
    answer_t *answer = outgoing(sizeof(answer_t));
    if (state != IDLE || TOS_NODE_ID == INITIATOR || !unseal(payload, length, sizeof *opening)) return message;
    peer = opening->name;
    answer->echo = opening->nonce;
    answer->nonce = nonce = call Random.rand16();
    call Cipher.encrypt(publicKeyOf(peer), answer, sizeof *answer);
    if (call SendAnswer.send(peer, &packet, sizeof *answer) == SUCCESS) state = ANSWERED;
    return message;
  }

  event message_t *Answer.receive(message_t *message, void *payload, uint8_t length) {
    answer_t *answer = payload;
    closing_t *closing = outgoing(sizeof(closing_t));
    if (state != OPENED || !unseal(payload, length, sizeof *answer)) return message;
    if (answer->echo != nonce) return message;
    closing->echo = answer->nonce;
    call Cipher.encrypt(publicKeyOf(peer), closing, sizeof *closing);
    if (call SendClosing.send(peer, &packet, sizeof *closing) == SUCCESS) state = DONE;
    return message;
  }

  event message_t *Closing.receive(message_t *message, void *payload, uint8_t length) {
    closing_t *closing = payload;
    if (state != ANSWERED || !unseal(payload, length, sizeof *closing)) return message;
    if (closing->echo == nonce) state = DONE;
    return message;
  }

  event void Radio.stopDone(error_t error) {}
  event void SendOpening.sendDone(message_t *message, error_t error) {}
  event void SendAnswer.sendDone(message_t *message, error_t error) {}
  event void SendClosing.sendDone(message_t *message, error_t error) {}
}
