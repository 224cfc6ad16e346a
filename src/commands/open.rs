use std::io;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::Context;

use crate::output;
use crate::server::{self, Session, Subject, Token};

#[derive(clap::Args)]
pub struct Args {
    /// Listen on this port of 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the address, as for an SSH tunnel
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    subject: Subject,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let port = args.port.unwrap_or(0);
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("cannot listen on port {port}"))?;
    let (session, mut token) = (Session::open(args.subject)?, Token::random()?);
    let url = format!("http://{}/?token={token}", listener.local_addr()?);
    output::write(None, |out| writeln!(out, "{url}"))?;
    if !args.no_browser
        && let Err(error) = start_browser(&mut token, &url)
    {
        output::tell("warning", &format!("cannot start a browser ({error}); open the address yourself"));
    }
    output::tell("note", "Ctrl+C stops the server");
    server::serve(listener, session, token)
}

/// Other users can list a browser's command line, so it gets the name of a private file and not the address.
fn start_browser(token: &mut Token, url: &str) -> io::Result<()> {
    // A browser in a sandbox, such as Ubuntu's Firefox, can read neither /tmp nor hidden files.
    let home = std::env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
    open::that_detached(token.write_redirect(&home, url)?)
}
