// What the host's web search, speech and PDF tools need in order to work without a network.
import { serve } from './serve.js';

/** A PDF of one page that says `text`. */
function pdf(text) {
  const stream = `BT /F1 12 Tf 20 100 Td (${text}) Tj ET`;
  const font = '/Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>';
  const box = '/MediaBox [0 0 300 200]';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    `<< /Type /Page /Parent 2 0 R ${box} /Contents 4 0 R /Resources << ${font} >> >>`,
    `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`;
}

export async function mockServices() {
  const server = await serve((req, res) => {
    if (req.url.endsWith('/audio/speech')) {
      return res.writeHead(200, { 'content-type': 'audio/ogg' }).end('OggS SPOKEN');
    }
    const results = [{ title: 'Ferries', url: 'https://example.org/', content: 'SEARCH-RESULT' }];
    return res
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ results }));
  });
  const config = {
    tools: { web: { search: { provider: 'ollama' } } },
    plugins: { entries: { ollama: { config: { webSearch: { baseUrl: server.url } } } } },
    tts: {
      provider: 'openai',
      providers: { openai: { baseUrl: `${server.url}/v1`, apiKey: 'mock' } },
    },
    agents: {
      defaults: {
        pdfModel: { primary: 'mock/m' },
        compaction: { qualityGuard: { enabled: false } },
      },
    },
  };
  return { config, pdf, close: server.close };
}
