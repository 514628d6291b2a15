use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cosmolite_engine::{Account, ClockReading, Error, Region, RegionChange, Stats, region_label};
use cosmolite_journal::DataFolder;
use cosmolite_server::{
    AccountKey, BLOCKING_THREADS, Control, Forecaster, Listeners, RegionList, RegionUpdate,
};
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;

use crate::certificate::{Certificate, CertificateSource};
use crate::config::Config;
use crate::data::{self, FutureSite, Seed};
use crate::error::StartError;

/// More threads than this only slow the start: long work has a pool of its own.
const IO_THREADS_MAX: usize = 8;
/// Room for the deepest query or document that is accepted. Untouched pages cost nothing.
const STACK_BYTES: usize = 16 * 1024 * 1024;

/// A running emulator. It has threads of its own, so it suits both synchronous and asynchronous
/// callers. Dropping it lets requests in flight finish, and frees the port.
pub struct Emulator {
    address: SocketAddr,
    extra_ports: Vec<u16>,
    key: AccountKey,
    certificate: Certificate,
    control: Control,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    /// Dropped once the server has stopped.
    data_folder: Option<DataFolder>,
}

impl Emulator {
    /// Returns once its data is loaded and clients can connect.
    pub fn start(config: Config) -> Result<Self, StartError> {
        Self::start_with_parameters(config, &[])
    }

    /// Starts from a [`Config::seed`] that is a template. Each of `parameters` is a file or
    /// `NAME=VALUE`.
    pub fn start_with_parameters(
        config: Config,
        parameters: &[PathBuf],
    ) -> Result<Self, StartError> {
        check_regions(&config).map_err(|error| StartError::UnusableData(error.text))?;
        let source = config.served_certificate();
        let Config {
            host,
            port,
            mut extra_ports,
            certificate: _,
            mut server,
            account,
            data_path,
            seed,
        } = config;
        let certificate = Certificate::load(&source)?;
        if let CertificateSource::Generated { names, .. } = source {
            server.host_names.extend(names);
        }
        // First, so that a taken port changes no data. Clients that come early wait in its backlog.
        let mut listeners = Listeners::bind(host, port)?;
        for port in &mut extra_ports {
            let extra = Listeners::bind(host, *port)?;
            *port = extra.address().port();
            listeners.include(extra);
        }
        let seed = Seed::read(seed.as_deref(), parameters)?;
        let site =
            FutureSite { port: listeners.address().port(), credentials: &server.credentials };
        let (account, data_folder) =
            data::open(account, data_path.as_deref(), seed.as_ref(), &site)?;
        let control = Control::new(account);
        let (address, key) = (listeners.address(), server.credentials.key.clone());

        let (stop, stopped) = oneshot::channel();
        let shutdown = async { drop(stopped.await) };
        let serve = cosmolite_server::serve(
            control.clone(),
            server,
            listeners,
            certificate.identity(),
            shutdown,
        );
        let thread = spawn_server(serve).map_err(StartError::Threads)?;
        Ok(Self {
            address,
            extra_ports,
            key,
            certificate,
            control,
            running: Some((stop, thread)),
            data_folder,
        })
    }

    /// The address that it listens on, with the port that was picked.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// [`Config::extra_ports`], with the ports that were picked.
    pub fn extra_ports(&self) -> &[u16] {
        &self.extra_ports
    }

    /// The URL for a client on this machine. The same port also serves `http://`.
    pub fn endpoint(&self) -> String {
        let ip = self.address.ip();
        if ip == Ipv4Addr::LOCALHOST || ip.is_unspecified() {
            format!("https://localhost:{}/", self.address.port())
        } else {
            format!("https://{}/", self.address)
        }
    }

    /// The address of the data explorer. On loopback it is plain HTTP, which spares the browser's
    /// warning about the certificate. Elsewhere a browser lets only an HTTPS page sign requests.
    pub fn explorer_url(&self) -> String {
        let (url, ip) = (format!("{}_explorer/", self.endpoint()), self.address.ip());
        if ip.is_loopback() || ip.is_unspecified() { url.replacen("https", "http", 1) } else { url }
    }

    pub fn key(&self) -> &AccountKey {
        &self.key
    }

    /// The endpoint and the key, in the form that the SDKs take.
    pub fn connection_string(&self) -> String {
        format!("AccountEndpoint={};AccountKey={};", self.endpoint(), self.key.as_str())
    }

    /// What a client must trust to use HTTPS.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// The command line has the forecast, and supplies it to the control API through this.
    #[doc(hidden)]
    pub fn set_forecaster(&self, forecaster: Forecaster) {
        self.control.set_forecaster(forecaster);
    }

    /// Stops as dropping it does, and fails if changes could not be saved to the data folder.
    pub fn stop(mut self) -> Result<(), Error> {
        self.stop_server();
        self.data_folder.take().map_or(Ok(()), DataFolder::close)
    }

    fn stop_server(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            if thread.join().is_err() {
                tracing::error!("the server's thread panicked");
            }
        }
    }
}

/// What a test does to the emulator. Each call blocks until its change is in effect and durable.
impl Emulator {
    /// The time that `_ts`, expiry and request units follow.
    pub fn clock(&self) -> ClockReading {
        self.control.account().clock()
    }

    /// Lets the whole seconds of `duration` pass, and returns once the purge has done what they
    /// pay for. Fails if the clock would pass the year 2106.
    pub fn advance_clock(&self, duration: Duration) -> Result<ClockReading, Error> {
        self.change(|account| account.advance_clock(duration.as_secs()))
    }

    /// Stops the clock, so that only [`Self::advance_clock`] moves it, or lets it run on.
    pub fn set_clock_frozen(&self, frozen: bool) -> Result<ClockReading, Error> {
        self.change(|account| {
            account.set_frozen(frozen);
            Ok(())
        })
    }

    /// Returns to the seed, or to no data, with the clock and settings as they started and no
    /// fault rules. That goes for the data in [`Config::data_path`] too.
    pub fn reset(&self) -> Result<ClockReading, Error> {
        self.change(|_| self.control.reset())
    }

    /// Items, expiry and request units by container.
    pub fn stats(&self) -> Stats {
        self.control.account().stats()
    }

    /// Each region's endpoint and state, and how far behind it is.
    pub fn regions(&self) -> RegionList {
        self.control.regions(&self.endpoint().parse().expect("our own URL is an endpoint"))
    }

    /// Adds or removes a region, or fails over to one.
    pub fn change_regions(&self, change: &RegionChange) -> Result<RegionList, Error> {
        self.change(|account| account.change_regions(change)).map(|_| self.regions())
    }

    /// Takes a region down or brings it back, or sets its lag, its URL or how its outages show.
    pub fn update_region(&self, name: &str, update: RegionUpdate) -> Result<RegionList, Error> {
        self.change(|_| self.control.update_region(name, update)).map(|_| self.regions())
    }

    fn change(
        &self,
        change: impl FnOnce(&Account) -> Result<(), Error>,
    ) -> Result<ClockReading, Error> {
        self.control.account().check_writable()?;
        self.control.apply(change)?;
        self.data_folder.iter().try_for_each(DataFolder::flush)?;
        Ok(self.clock())
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.stop_server();
    }
}

fn check_regions(config: &Config) -> Result<(), Error> {
    config.account.check_regions()?;
    let names = &config.account.regions.names;
    let is_listed = |name: &str| {
        let default = names.is_empty().then_some(Region::DEFAULT_NAME);
        let mut listed = names.iter().map(String::as_str).chain(default);
        listed.any(|it| region_label(it) == region_label(name))
    };
    match config.server.region_urls.iter().find(|(name, _)| !is_listed(name)) {
        Some((name, _)) => Err(Error::plain_bad_request(format!(
            "--region-url names {name:?}, which is no region of the account; add it with --region"
        ))),
        None => Ok(()),
    }
}

fn spawn_server(
    serve: impl Future<Output = io::Result<()>> + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    let runtime = runtime()?;
    thread::Builder::new().name("cosmolite".into()).stack_size(STACK_BYTES).spawn(move || {
        if let Err(error) = runtime.block_on(serve) {
            tracing::error!("the server failed: {error}");
        }
        // What still runs has outlasted the time to finish, and nobody waits for its answer.
        runtime.shutdown_background();
    })
}

/// The clients are on this machine too, and cost more than we do. So half the cores are left to
/// them, which also spares the I/O threads from waking each other for nothing.
fn runtime() -> io::Result<Runtime> {
    let mut builder = runtime::Builder::new_current_thread();
    if let threads @ 2.. = thread::available_parallelism().map_or(1, NonZero::get) / 2 {
        builder = runtime::Builder::new_multi_thread();
        builder.worker_threads(threads.min(IO_THREADS_MAX));
    }
    builder
        .max_blocking_threads(BLOCKING_THREADS)
        .thread_stack_size(STACK_BYTES)
        .thread_name("cosmolite-work")
        .enable_all()
        .build()
}
