; Starts tracing: counts the boot, and sets the timer and the USART up.

motetrace_variable __motetrace_started, 1
motetrace_variable __motetrace_reset_flags, 1

; In `.data` even when it is zero, so that the image has two bytes to patch.
    .pushsection .data.MOTETRACE_NODE_ID,"aw",@progbits
    .global MOTETRACE_NODE_ID
    .type MOTETRACE_NODE_ID, @object
MOTETRACE_NODE_ID:
    .short .LNODE
motetrace_end MOTETRACE_NODE_ID

; The start-up code has these only if they are named.
    .global __do_clear_bss
    .global __do_copy_data

    .pushsection .text.__motetrace_drain,"ax",@progbits

; void init(void). A second call does nothing.
    .global __motetrace_init
__motetrace_init:
    push r28
    push r29
    motetrace_lock
    push r0
    lds r24, __motetrace_started
    cpse r24, r1
    rjmp 9f
    ldi r24, 1
    sts __motetrace_started, r24
    motetrace_point r28, r29, __motetrace_state

    ; The flags add up until they are cleared.
    motetrace_in r24, .LMCUSR
    mov r25, r24
    andi r24, 0x1F
    sts __motetrace_reset_flags, r24
    eor r25, r24
    motetrace_out .LMCUSR, r25

    rcall motetrace_identity
  .if .LRECORDER
    rcall motetrace_recall
  .endif
    .irp register, 18,19,20,21
    std Y + .Lidentity + \register - 18, r\register
    .endr

  .if .LBOOT_COUNTER >= 0
    rcall motetrace_count_boot
    sts .Lthis_boot, r22
    sts .Lthis_boot + 1, r23
  .endif

  .if .LPOLLED == 0
    motetrace_set_register .LUBRRH, (.LUBRR>>8)
    motetrace_set_register .LUBRRL, (.LUBRR&255)
    motetrace_set_register .LUCSRA, .LU2X
    motetrace_set_register .LUCSRC, 0x06
    motetrace_set_bits .LUCSRB, (.LTXEN|(.LSTEERING*(.LRXEN|(1<<.LRXCIE))))
  .endif

  .if .LCRYSTAL
    motetrace_set_register .LASSR, (1<<.LAS)
    .if .LTCCRA
    motetrace_out .LTCCRA, r1
    .endif
    motetrace_out .LTCNT, r1
    motetrace_set_register .LTCCRB, .LCS
    ; A watch crystal can take a second to start.
2:  wdr
    motetrace_in r24, .LASSR
    andi r24, (1 << .LAS) - 1
    brne 2b
  .elseif .LSHARED == 0
    .irp address, .LTCCRB, .LTCCRA, .LTCNT+1, .LTCNT
    motetrace_out \address, r1
    .endr
    motetrace_set_register .LTCCRB, .LCS
  .endif
  .if .LALARM
    motetrace_set_bits .LTIMSK, (1<<.LOCIE)
  .endif

  .if .LRECORDER
    rcall motetrace_send_the_past
  .else
    rcall motetrace_begin_boot
  .endif
    ldi r24, 0
    rcall __motetrace_drain
9:  pop r0
    motetrace_unlock
    rjmp motetrace_return

; Readies the state, which is all zeros, for a boot. The ring stays closed until the next visit.
motetrace_begin_boot:
    lds r24, MOTETRACE_NODE_ID
    lds r25, MOTETRACE_NODE_ID + 1
    motetrace_set .Lnode, r24, r25
    lds r24, __motetrace_reset_flags
    std Y + .Lreset, r24
    ldi r24, .Lannounce
    std Y + .Lflags, r24
    andi r20, 1 << .Lhurried
    or r20, r24
    ; The second hello comes soon, in case the first is damaged.
  .if .LHELLO_BY_TIME
    motetrace_point r24, r25, .LTICK_HZ/25
  .else
    motetrace_point r24, r25, .LPERIODS_A_SECOND/25+1
  .endif
    motetrace_set .Lnext_hello, r24, r25
    motetrace_point r24, r25, 0
    motetrace_lock
    motetrace_store __motetrace_head, r24, r25
    sts __motetrace_limit, r24
    motetrace_unlock
    rjmp motetrace_begin_period

.if .LBOOT_COUNTER >= 0
; For the host, which warns if the image has data there.
    .global __motetrace_boot_counter
    .set __motetrace_boot_counter, .LBOOT_COUNTER

; r23:r22 = the boot's number. It is stored inverted, so that an erased EEPROM gives boot 1.
motetrace_count_boot:
    motetrace_point r30, r31, .LBOOT_COUNTER
    rcall motetrace_read_eeprom
    mov r22, r24
    adiw r30, 1
    rcall motetrace_read_eeprom
    mov r23, r24
2:  subi r22, 1
    sbci r23, 0
    brcs 2b
    ; The high byte seldom changes, so the boot seldom waits for a write.
    mov r25, r23
    rcall motetrace_update_eeprom
    sbiw r30, 1
    mov r25, r22
    com r22
    com r23

; Starts to write r25 at Z, unless it is there already.
motetrace_update_eeprom:
    rcall motetrace_read_eeprom
    cp r24, r25
    breq 2f
    motetrace_out .LEEDR, r25
    sbi .LEECR - 0x20, 2
    sbi .LEECR - 0x20, 1
2:  ret

; r24 = the byte at Z, once any write has ended.
motetrace_read_eeprom:
    sbic .LEECR - 0x20, 1
    rjmp motetrace_read_eeprom
    motetrace_out .LEEAR+1, r31
    motetrace_out .LEEAR, r30
    sbi .LEECR - 0x20, 0
    motetrace_in r24, .LEEDR
    ret
.endif
    .popsection
