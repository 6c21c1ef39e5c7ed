/* Secure dissemination of a firmware image over several hops, in the spirit of Deluge and Seluge, for TinyOS 2.x.
 *
 * Nodes advertise what they hold, and ask a neighbour that is ahead for the manifest and then for each page. The link
 * layer keeps outsiders out. Against a captured node, the base station signs the manifest, from which hang hash chains
 * through the pages. The store and the counters are in RAM, so a node that reboots starts again from version 0.
 *
 * With -DROLLBACK the page store takes any signed version other than its own, and an old manifest breaks `monotonic`.
 */

#include "Frames.h"

/*@
 @ #define STORED PageStoreP.current.release.version
 @ #define RUNNING BootloaderC.running
 @
 @ // The intruder speaks as the node upstream, with the counter that is due, since the link layer drops an older one.
 @ #define LINK(Message, AM_TYPE, frame_t) \
 @   int type    mapsto link.type = AM_TYPE; \
 @   int source  mapsto link.source = TOS_NODE_ID - 1; \
 @   int counter mapsto link.counter = ReplayFilterC.entries[0].counter + 1; \
 @   tag linkTag mapsto link.tag = frameTag(linkKeyOf(source), &Message.link, sizeof(frame_t));
 @
 @ // These two are not forged: they change when a node asks or sends, and not what it accepts.
 @ message Advert mapsto advert_frame_t type AM_ADVERT { int type mapsto link.type = AM_ADVERT; }
 @ message Request mapsto request_frame_t type AM_REQUEST { int type mapsto link.type = AM_REQUEST; }
 @ message Manifest mapsto manifest_frame_t type AM_MANIFEST {
 @   version version  mapsto body.release.version in {RELEASES + 1};
 @   int     pages    mapsto body.release.pages = MAX_PAGES;
 @   root0   root0    mapsto body.release.roots[0] in {0};
 @   root1   root1    mapsto body.release.roots[1] in {0};
 @   tag     forRelay mapsto body.tags[0] = releaseTag(releaseKeyOf(Relay), &Manifest.body.release);
 @   tag     forFar   mapsto body.tags[1] = releaseTag(releaseKeyOf(Far), &Manifest.body.release);
 @   LINK(Manifest, AM_MANIFEST, manifest_frame_t)
 @ }
 @ // It aims at the page that the recipient is fetching, with code and links that are made up or from other chunks.
 @ message Data mapsto data_frame_t type AM_DATA {
 @   int   version mapsto body.version = PageStoreP.current.release.version;
 @   int   page    mapsto body.page = PageStoreP.held;
 @   index index   mapsto body.index;
 @   code  code    mapsto body.chunk.code in {0xEEEE};
 @   next  next    mapsto body.chunk.next in {0};
 @   LINK(Data, AM_DATA, data_frame_t)
 @ }
 @
 @ node NodeC Base = BASE_STATION { }
 @ node NodeC Relay { Base; }
 @ node NodeC Far { Relay; }
 @ protocol attack { (Relay, Far, Manifest) (Relay, Far, Data) }
 @
 @ key KeyStoreP.linkKeys, KeyStoreP.releaseKeys;
 @ mac mac(key, data, length);
 @ mac hash(data, length);
 @ intruder { injections 1; store 0; mismatches 0; }
 @ faults capture 1 of Relay;
 @ bound firings 1;
 @ bound slots 1;
 @ random in {0};
 @ sensor in {0};
 @
 @ // To keep the search small: no node asks twice in a row without progress, and Far does not advertise.
 @ assume Relay.RequesterP.attempts <= 1 && Far.RequesterP.attempts <= 1 && Far.TrickleP.doublings == 0;
 @ // The second release is followed while it overtakes the first, which is when two versions are on the air.
 @ assume Base.HostC.latest < 2 || (Relay.STORED > 0 && Relay.PageStoreP.held < MAX_PAGES);
 @
 @ objective completes: reachable Far.RUNNING == 1
 @ // Far holds and runs only what was published. A bad chunk in its store would fail to load, and light the red LED.
 @ objective genuine: [] (Far.STORED <= Base.HostC.latest && !Far.Leds.led0On()
 @   && (Far.RUNNING != FACTORY_VERSION -> Far.isImageOf(Far.RUNNING, Far.BootloaderC.program)))
 @ objective monotonic: [] (Far.RUNNING <= Far.STORED && (Far.STORED == 2 -> [] Far.STORED == 2))
 @*/

configuration App {}
implementation {
  components MainC, NodeC, LedsC, SecureLinkC, DisseminationC, BootloaderC;
  components PublisherC, HostC, new DemoSensorC() as Operator;

  NodeC.Boot -> MainC;
  NodeC.Radio -> SecureLinkC;
  NodeC.Host -> HostC;
  NodeC.Activation -> DisseminationC;
  NodeC.Leds -> LedsC;
  DisseminationC.Bootloader -> BootloaderC;
  PublisherC.ImageSource -> HostC;
  HostC.Operator -> Operator;
}
