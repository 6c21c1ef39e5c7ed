//! The terminal. One thread draws and one reads keys, so the run never waits for either.

use crate::draw::draw;
use crate::keys::Wish;
use crate::state::State;
use motetrace_events::{Gauge, Item, Output};
use ratatui_core::terminal::Terminal;
use ratatui_crossterm::CrosstermBackend;
use ratatui_crossterm::crossterm::event::{self, Event, KeyEventKind};
use ratatui_crossterm::crossterm::{cursor, execute, style, terminal};
use std::io::{self, BufWriter, IsTerminal};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

const FRAME: Duration = Duration::from_millis(100);

/// Whether the terminal is ours. A panic on any thread must find that out.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// It has the terminal until `stop` is set, or it is dropped.
pub struct Screen {
    shared: Arc<Shared>,
    painter: Option<JoinHandle<()>>,
}

struct Shared {
    state: Mutex<State>,
    gauge: Gauge,
    stop: Arc<AtomicBool>,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // A terminal that has gone needs no restoring.
        let _ = terminal::disable_raw_mode();
        let _ =
            execute!(io::stdout(), style::ResetColor, terminal::LeaveAlternateScreen, cursor::Show);
    }
}

impl Screen {
    /// Says what is in the way of one.
    pub fn check() -> Result<(), &'static str> {
        if !io::stdout().is_terminal() {
            Err("standard output is no terminal")
        } else if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
            Err("TERM is `dumb`")
        } else {
            Ok(())
        }
    }

    /// Takes the terminal. Quitting sets `stop`, and `restored` is set once the terminal is as it was.
    pub fn open(
        has_colours: bool,
        stop: Arc<AtomicBool>,
        restored: Arc<AtomicBool>,
    ) -> io::Result<Self> {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            usual(panic);
        }));
        terminal::enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        let shared = Arc::new(Shared { state: State::new().into(), gauge: Gauge::default(), stop });
        let (wish, wishes) = mpsc::channel();
        let (for_keys, for_painter) = (shared.clone(), shared.clone());
        // Nobody waits for its end, since crossterm never returns from a terminal that has hung up.
        std::thread::spawn(move || read_keys(&for_keys, &wish));
        let painter = std::thread::spawn(move || {
            // If the terminal fails, the run ends as it does when its output is closed.
            let _ = paint(&for_painter, &wishes, has_colours);
            for_painter.stop.store(true, Ordering::Relaxed);
            restore();
            restored.store(true, Ordering::Relaxed);
        });
        Ok(Self { shared, painter: Some(painter) })
    }

    /// Whether it is leaving the terminal, or has. Drop it before writing there.
    pub fn is_over(&self) -> bool {
        self.shared.is_stopped() || !IS_TAKEN.load(Ordering::SeqCst)
    }

    /// Where the run is to leave its vitals.
    pub fn gauge(&self) -> Gauge {
        self.shared.gauge.clone()
    }

    /// Shows an output, in the next frame.
    pub fn show(&self, output: &Output) {
        self.shared.state().take(output);
    }

    /// Notes an item that is not to be listed.
    pub fn hear(&self, item: &Item) {
        self.shared.state().hear(item);
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.shared.stop.store(true, Ordering::Relaxed);
        let _ = self.painter.take().map(JoinHandle::join);
        restore();
    }
}

fn read_keys(shared: &Shared, wishes: &Sender<Wish>) -> io::Result<()> {
    while !shared.is_stopped() {
        let wish = match event::poll(FRAME)?.then(event::read).transpose()? {
            Some(Event::Key(key)) if key.kind != KeyEventKind::Release => shared.state().press(key),
            Some(Event::Resize(..)) => Wish::Draw,
            _ => continue,
        };
        // The run ends even if the painter is stuck in a write.
        shared.stop.fetch_or(wish == Wish::Quit, Ordering::Relaxed);
        let _ = wishes.send(wish);
    }
    Ok(())
}

fn paint(shared: &Shared, wishes: &Receiver<Wish>, has_colours: bool) -> io::Result<()> {
    let wipe = || terminal::Clear(terminal::ClearType::All);
    execute!(io::stdout(), terminal::EnterAlternateScreen, wipe())?;
    // Its own drop panics if the terminal has gone.
    let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    let mut terminal = ManuallyDrop::new(Terminal::new(backend)?);
    while !shared.is_stopped() && IS_TAKEN.load(Ordering::SeqCst) {
        let vitals = shared.gauge.lock().unwrap_or_else(PoisonError::into_inner).take();
        // The lock is gone before anything is written.
        terminal.draw(|frame| {
            let mut state = shared.state();
            vitals.into_iter().for_each(|vitals| state.nodes.update(vitals));
            draw(&mut state, frame.buffer_mut(), has_colours);
        })?;
        let first = match wishes.recv_timeout(FRAME) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            wish => wish.ok(),
        };
        if first.into_iter().chain(wishes.try_iter()).filter(|it| *it == Wish::Repaint).count() > 0
        {
            execute!(io::stdout(), wipe())?;
            terminal.swap_buffers();
        }
    }
    Ok(())
}
