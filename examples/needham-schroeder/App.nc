/* The public-key protocol of Needham and Schroeder, which Lowe broke in 1995.
 *
 *   1. A to B: {A's nonce, A}, sealed for B
 *   2. B to A: {A's nonce, B's nonce}, sealed for A
 *   3. A to B: {B's nonce}, sealed for B
 *
 * I is a member of the network with keys of its own, and is the intruder's.
 */

/*@
 @ message Opening mapsto opening_t {
 @   sealed body mapsto nonce .. name {
 @     nonce nonce mapsto nonce in {1};
 @     node name mapsto name;
 @   }
 @ }
 @ message Answer mapsto answer_t {
 @   sealed body mapsto echo .. nonce {
 @     nonce echo mapsto echo in {1};
 @     nonce nonce mapsto nonce in {1};
 @   }
 @ }
 @ message Closing mapsto closing_t {
 @   sealed body mapsto echo { nonce echo mapsto echo in {1}; }
 @ }
 @
 @ node HandshakeC A = INITIATOR { }
 @ node HandshakeC B { A; }
 @ node HandshakeC I { A; B; }
 @ captured I;
 @
 @ keypair publicKeyOf(TOS_NODE_ID), privateKey;
 @ encrypt Cipher.encrypt(key, data, length);
 @ decrypt Cipher.decrypt(key, data, length);
 @ random fresh;
 @ sensor in {B, I};
 @
 @ objective secrecy: [] (B.state == DONE && B.peer == A -> !Intruder.knows(B.nonce))
 @ objective finishes: reachable A.state == DONE && A.peer == B && B.state == DONE && B.peer == A
 @*/

#include "Handshake.h"

configuration App {}
implementation {
  components MainC, HandshakeC, CipherC, RandomC, ActiveMessageC, new DemoSensorC() as Dial;
  components new AMSenderC(AM_OPENING) as OpeningSender, new AMReceiverC(AM_OPENING) as OpeningReceiver;
  components new AMSenderC(AM_ANSWER) as AnswerSender, new AMReceiverC(AM_ANSWER) as AnswerReceiver;
  components new AMSenderC(AM_CLOSING) as ClosingSender, new AMReceiverC(AM_CLOSING) as ClosingReceiver;

  HandshakeC.Boot -> MainC;
  HandshakeC.Radio -> ActiveMessageC;
  HandshakeC.Packet -> ActiveMessageC;
  HandshakeC.Dial -> Dial;
  HandshakeC.Cipher -> CipherC;
  HandshakeC.Random -> RandomC;
  HandshakeC.SendOpening -> OpeningSender;
  HandshakeC.SendAnswer -> AnswerSender;
  HandshakeC.SendClosing -> ClosingSender;
  HandshakeC.Opening -> OpeningReceiver;
  HandshakeC.Answer -> AnswerReceiver;
  HandshakeC.Closing -> ClosingReceiver;
}
