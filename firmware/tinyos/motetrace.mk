# Adds motetrace to a TinyOS 2.x application. Include it before TinyOS's own rules.

MOTETRACE_HERE := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
MOTETRACE_ROOT := $(MOTETRACE_HERE)/..

ifneq ($(filter %/Makerules,$(MAKEFILE_LIST)),)
$(error motetrace.mk comes too late; include it above the line that includes TinyOS's rules)
endif

ifneq ($(filter sim sim-fast sim-sf,$(MAKECMDGOALS)),)
$(error motetrace does not run in TOSSIM; build for the mote, and give main.exe to `motetrace sim`)
endif

# This folder must come before TinyOS's, since its SerialActiveMessageC takes the place of theirs.
PFLAGS += -I$(MOTETRACE_HERE) -I$(MOTETRACE_ROOT)/c -DMOTETRACE__TINYOS
PFLAGS += $(if $(wildcard motetrace_config.h),-I. -DMOTETRACE__HAS_CONFIG)
PFLAGS += -fnesc-include=motetrace
LDFLAGS += $(MOTETRACE_ROOT)/c/motetrace.S -Wl,--gc-sections

# The preprocessor of nesC cannot look for CTP. This is in LDFLAGS since it reads the other flags.
MOTETRACE_FOLDERS = . $(patsubst -I%,%,$(filter -I%,$(PFLAGS) $(CFLAGS)))
MOTETRACE_CTP = $(findstring /ctp,$(PFLAGS) $(CFLAGS))$(wildcard $(MOTETRACE_FOLDERS:=/Ctp.h))
LDFLAGS += $(if $(MOTETRACE_CTP),,-DMOTETRACE__NO_CTP)

# From version 5 on, avr-gcc does not tell nesC which chip it is for. The IRIS says so by itself.
PFLAGS += $(if $(filter micaz mica2 mica2dot,$(PLATFORM)),-D__AVR_ATmega128__)
