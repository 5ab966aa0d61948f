package com.bertramlabs.plugins.hcl4j;

import com.bertramlabs.plugins.hcl4j.symbols.Symbol;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;

/**
 * Reaches hcl4j's package-private lexer. The library's public parser evaluates what it reads, HTTP
 * data sources included, so it must never see a pull request's code.
 */
public final class LexerBridge {
  /** The lexer rereads the rest of its input at every block, and loops on some broken code. */
  private static final long MAX_REREAD_CHARS = 20_000_000;

  private static final int REREAD_OVERHEAD = 20;

  private LexerBridge() {}

  /** The top-level symbols, with lines counted from 0; none if the lexer rejects the text. */
  public static List<Symbol> symbols(String hcl) {
    HCLLexer lexer =
        new HCLLexer(new StringReader(hcl)) {
          private long reread;

          @Override
          public void yypushback(int chars) {
            reread += chars + REREAD_OVERHEAD;
            if (reread > MAX_REREAD_CHARS) {
              throw new IllegalStateException("the lexer makes too little progress");
            }
            super.yypushback(chars);
          }
        };
    try {
      lexer.yylex();
      return lexer.elementStack;
    } catch (IOException | HCLParserException | RuntimeException rejected) {
      return List.of();
    }
  }
}
