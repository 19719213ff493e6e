//! The games that are written in Rust, behind the traits that every game has.

use std::marker::PhantomData;
use std::sync::Arc;

use anyhow::{Result, bail};
use log::warn;
use serde_json::{Map, Value};

use super::game::{DealSource, Differs, GameKind, InProcessBot, Position, Preview, Row};
use crate::deals::{self, Deal, Program, Source};
use crate::games::scene::{Art, Attempt, Frame};
use crate::games::{
    FullGame, GAME_NAMES, PlayError, Refusal, RuleSet, State, Suite, Token, each_game,
};
use crate::protocol::{self, BadAnswer, OnIllegal, Start, Turn};
use crate::records::{Column, LogReader, Refused};
use crate::{bots, process, text};

/// The built-in game of that name.
pub fn built_in(name: &str) -> Result<Arc<dyn GameKind>> {
    let games = each_game!(G => Arc::new(BuiltInGame::<G>(PhantomData)) as Arc<dyn GameKind>);
    let found = games.into_iter().find(|game| game.name() == name);
    found.ok_or_else(|| text::unknown("game", name, GAME_NAMES))
}

struct BuiltInGame<G>(PhantomData<G>);

impl<G: FullGame> GameKind for BuiltInGame<G> {
    fn name(&self) -> &str {
        G::NAME
    }

    fn title(&self) -> &str {
        G::TITLE
    }

    fn parse_rules(&self, text: &str) -> Result<String> {
        Ok(RuleSet::parse::<G>(text)?.to_string())
    }

    fn generators(&self) -> Vec<&str> {
        G::GENERATORS.iter().map(|each| each.name).collect()
    }

    fn score_range(&self, rules: &str) -> Option<[i32; 2]> {
        G::new(rules).ok()?.score_range()
    }

    fn longest_deal(&self, rules: &str) -> Result<usize> {
        Ok(G::new(rules)?.longest_deal())
    }

    fn suites(&self) -> &'static [Suite] {
        G::SUITES
    }

    fn open_generator(&self, name: &str, program: Option<Program>) -> Result<Box<dyn DealSource>> {
        Ok(Box::new(match program {
            Some(program) => Source::<G>::from_program(name, program),
            None => Source::open(name, |warning| warn!("{warning}"))?,
        }))
    }

    fn blank(&self, rules: &str) -> Result<Box<dyn Position>> {
        Ok(Box::new(BuiltInPosition::<G>::new(rules)?))
    }

    fn begin_logged(&self, log: &LogReader) -> Result<Box<dyn Position>> {
        let header = log.header();
        let rules = &header.settings.rules;
        let mut position = BuiltInPosition::<G>::new(rules).map_err(|error| log.error(error))?;
        let generator = deals::built_in::<G>(header.dealer()).map_err(|error| log.error(error))?;
        position.dealer = generator.map(|generator| {
            let mut dealer = (generator.start)(header.seed);
            Box::new(move || Ok(dealer())) as Deal<G::Item>
        });
        position.columns = log.columns(&position.log_columns())?;
        Ok(Box::new(position))
    }

    fn bot(&self, name: &str, start: &Start, effort: Option<u32>) -> Result<InProcessBot> {
        let mut bot = bots::create::<G>(name, start, effort)?;
        Ok(Box::new(move |line| {
            let turn: Turn<G::View> = serde_json::from_slice(line)?;
            Ok(serde_json::to_vec(&crate::bot::answer(&mut bot, &turn))?)
        }))
    }
}

impl<G: FullGame> DealSource for Source<G> {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_seeded(&self) -> bool {
        self.is_seeded()
    }

    fn begin(&self, rules: &str, seed: u64) -> Result<Box<dyn Position>> {
        let mut position = BuiltInPosition::<G>::new(rules)?;
        position.dealer = Some(self.deal(seed, position.state.longest_deal())?);
        Ok(Box::new(position))
    }

    fn tokens(&self, seed: u64, count: usize) -> Result<Vec<[&'static str; 2]>> {
        let mut deal = self.deal(seed, count)?;
        let next = |_| {
            process::check_interrupt()?;
            deal().map(|item| [item.token(), item.family()])
        };
        (0..count).map(next).collect()
    }
}

pub struct BuiltInPosition<G: FullGame> {
    rules: String,
    state: State<G>,
    /// The deal, as far as it is known.
    pub items: Vec<G::Item>,
    /// How many of `items` the game has taken.
    drawn: usize,
    /// Where more items come from. A log of a user's generator has none.
    dealer: Option<Deal<G::Item>>,
    /// The number of the last turn that was dealt, and the items that it showed.
    turn: u32,
    shown: Vec<G::Item>,
    chosen: G::Move,
    refusal: Option<Refusal>,
    /// What a series of pictures has shown, once one has been started.
    pictured: Option<G::Shown>,
    tally: G::Tally,
    /// Where the log that is replayed has each of [`Position::log_columns`].
    columns: Vec<Column>,
    cell: Vec<u8>,
}

impl<G: FullGame> BuiltInPosition<G> {
    pub fn new(rules: &str) -> Result<Self> {
        Ok(Self::of(State::new(rules)?, rules))
    }

    pub fn of(state: State<G>, rules: &str) -> Self {
        Self {
            rules: rules.into(),
            state,
            items: Vec::new(),
            drawn: 0,
            dealer: None,
            turn: 0,
            shown: Vec::new(),
            chosen: G::Move::default(),
            refusal: None,
            pictured: None,
            tally: G::Tally::default(),
            columns: Vec::new(),
            cell: Vec::new(),
        }
    }

    fn logged_items(&self, log: &LogReader) -> Result<Vec<G::Item>> {
        let cell = log.text(self.columns[0]);
        let tokens = cell.trim_matches(['[', ']']).split_whitespace();
        let parse = |token| G::Item::parse(token).map_err(|problem| log.error(problem));
        tokens.map(parse).collect()
    }

    /// Holds the row's `dealt` to what this turn shows, however the row spells it.
    #[cold]
    fn check_dealt(&self, log: &LogReader) -> Result<()> {
        let (logged, header) = (self.logged_items(log)?, log.header());
        if logged == self.shown {
            return Ok(());
        }
        let source = match self.dealer {
            Some(_) => format!("{} with seed {} deals", header.generator, header.seed),
            None => "the rows above leave".into(),
        };
        let (logged, dealt) = (tokens(&logged).join(" "), tokens(&self.shown).join(" "));
        let problem = format!("`dealt` is `{logged}`, but {source} `{dealt}`");
        bail!(Differs(problem))
    }
}

fn tokens(items: &[impl Token]) -> Vec<String> {
    items.iter().map(|item| item.token().into()).collect()
}

/// Several items go in brackets, which keep `+` and `-` from starting a formula.
#[inline]
fn write_items<Item: Token>(items: &[Item], out: &mut Vec<u8>) {
    match items {
        [] => {}
        [item] if item.token().starts_with(char::is_alphanumeric) => {
            out.extend_from_slice(item.token().as_bytes());
        }
        _ => {
            for (index, item) in items.iter().enumerate() {
                out.push(if index == 0 { b'[' } else { b' ' });
                out.extend_from_slice(item.token().as_bytes());
            }
            out.push(b']');
        }
    }
}

impl<G: FullGame> Position for BuiltInPosition<G> {
    fn parameters(&self) -> Option<Map<String, Value>> {
        RuleSet::parse::<G>(&self.rules).ok()?.parameters()
    }

    fn score(&self) -> i32 {
        self.state.score()
    }

    fn end_reason(&self) -> Option<&str> {
        self.state.end_reason()
    }

    fn deal(&mut self) -> Result<()> {
        while self.state.items_wanted() > 0 {
            if self.drawn == self.items.len() {
                let ran_out = || Differs("the game goes on, but the row deals too little".into());
                let dealer = self.dealer.as_mut().ok_or_else(ran_out)?;
                self.items.push(dealer()?);
            }
            self.state.deal(self.items[self.drawn]);
            self.drawn += 1;
        }
        self.turn = self.state.turns() + 1;
        self.state.dealt().clone_into(&mut self.shown);
        Ok(())
    }

    fn write_view(&self, out: &mut Vec<u8>) {
        self.state.game().write_view(out);
    }

    fn move_fields(&self) -> &'static [&'static str] {
        G::MOVE_FIELDS
    }

    fn read_answer(&mut self, line: &[u8]) -> Result<Option<String>, BadAnswer> {
        let note;
        (self.chosen, note) = protocol::read_answer::<G>(line)?;
        Ok(note)
    }

    fn play(&mut self, on_illegal: OnIllegal) -> Result<Option<Refused>> {
        self.refusal = None;
        let mut refusal = match self.state.play(&self.chosen) {
            Ok(_) => return Ok(None),
            Err(PlayError::Refused(refusal)) => refusal,
            Err(error) => return Err(error.into()),
        };
        if !refusal.illegal || on_illegal == OnIllegal::Reject {
            self.state.play(&G::Move::default())?;
        }
        if !refusal.illegal {
            refusal.message += ", so the turn was lost";
        }
        let refusal = self.refusal.insert(refusal);
        Ok(Some(Refused {
            rule: refusal.rule.into(),
            message: refusal.message.clone(),
            illegal: refusal.illegal,
        }))
    }

    fn rewind(&mut self, rules: &str) -> Result<()> {
        self.rules = rules.into();
        (self.state, self.drawn, self.refusal) = (State::new(rules)?, 0, None);
        Ok(())
    }

    fn chosen(&self) -> Vec<u8> {
        serde_json::to_vec(&self.chosen).expect("a move is plain data")
    }

    fn is_same_move(&self, answer: &[u8]) -> bool {
        protocol::read_answer::<G>(answer).is_ok_and(|read| G::is_same_move(&read.0, &self.chosen))
    }

    fn is_pass(&self) -> bool {
        self.chosen == G::Move::default()
    }

    fn deal_so_far(&self) -> Vec<String> {
        tokens(&self.items)
    }

    fn log_columns(&self) -> Vec<&'static str> {
        [&["dealt"], G::MOVE_FIELDS].concat()
    }

    fn write_cell(&self, row: Row, column: usize, out: &mut Vec<u8>) {
        match (row, column) {
            (Row::Move | Row::Unanswered, 0) => write_items(&self.shown, out),
            (Row::Move, _) => G::write_move_field(&self.chosen, column - 1, out),
            (Row::Unanswered | Row::End, _) => {}
        }
    }

    fn read_row(&mut self, log: &LogReader) -> Result<()> {
        if self.dealer.is_none() {
            let logged = self.logged_items(log)?.into_iter();
            self.items.extend(logged.skip(self.state.dealt().len()));
        }
        self.deal()?;
        self.cell.clear();
        write_items(&self.shown, &mut self.cell);
        if self.cell != log.cell(self.columns[0]).as_bytes() {
            self.check_dealt(log)?;
        }
        if log.row().is_end {
            return Ok(());
        }
        G::read_move_fields(
            #[inline(always)]
            |field| log.cell(self.columns[1 + field]).as_bytes(),
            &mut self.chosen,
        )
        .map_err(|problem| log.error(problem))
    }

    fn is_dealt_from_seed(&self) -> bool {
        self.dealer.is_some()
    }

    fn draw(&self) -> String {
        self.state.game().draw()
    }

    fn draw_illegal(&self) -> String {
        let draw = |refusal| self.state.game().draw_illegal(&self.chosen, refusal);
        self.refusal.as_ref().map(draw).unwrap_or_default()
    }

    fn art(&self) -> Art {
        self.state.game().art()
    }

    fn draw_opening(&mut self) -> Frame {
        let mut frame = Frame::default();
        self.pictured = Some(self.state.game().draw_opening(&mut frame));
        frame
    }

    fn draw_move(&mut self, frame: &mut Frame) -> Option<Attempt> {
        let (game, item) = (self.state.game(), self.shown[0]);
        let made = self.refusal.is_none().then_some(&self.chosen);

        game.draw_move(self.pictured.as_mut()?, item, made, frame);
        Some(game.draw_attempt(item, &self.chosen, self.refusal.as_ref()?))
    }

    fn offer(&self) -> Vec<u16> {
        self.shown.iter().copied().map(G::sprite_of).collect()
    }

    fn preview(&self) -> Preview {
        let (game, item, chosen) = (self.state.game(), self.shown[0], &self.chosen);
        let (mut after, mut preview) = (game.clone(), Preview::default());
        if let Err(refusal) = after.play(chosen) {
            preview.refused = Some(game.draw_attempt(item, chosen, &refusal));
        } else if let Some(mut pictured) = self.pictured.clone() {
            after.draw_move(&mut pictured, item, Some(chosen), &mut preview.frame);
            preview.points = after.score() - game.score();
        }
        preview
    }

    fn count_move(&mut self) {
        let made = self.refusal.is_none().then_some(&self.chosen);
        (self.state.game()).count_turn(&mut self.tally, self.turn, self.shown[0], made);
    }

    fn facts(&self) -> Vec<(String, Value)> {
        let facts = self.state.game().facts(&self.tally).into_iter();
        facts.map(|(name, value)| (name.into(), value)).collect()
    }

    fn score_parts(&self) -> Vec<(&'static str, i32)> {
        self.state.game().score_parts(&self.tally)
    }
}
