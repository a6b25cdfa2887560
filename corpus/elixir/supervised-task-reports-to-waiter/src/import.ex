defmodule Import do
  use Supervisor

  def start_link(opts), do: Supervisor.start_link(__MODULE__, opts, name: __MODULE__)

  @impl true
  def init(_opts) do
    Supervisor.init([{Task.Supervisor, name: Import.Tasks}, Import.Server], strategy: :one_for_one)
  end

  defmodule Server do
    use GenServer

    @name __MODULE__

    def start_link(_), do: GenServer.start_link(__MODULE__, 0, name: @name)
    def run(rows), do: GenServer.call(@name, {:run, rows}, :infinity)

    @impl true
    def init(done), do: {:ok, done}

    @impl true
    def handle_call({:run, rows}, _from, done) do
      task = Task.Supervisor.async_nolink(Import.Tasks, fn -> load(rows) end)
      {:reply, Task.await(task, :infinity), done}
    end

    def handle_call(:progress, _from, done), do: {:reply, :ok, done + 1}

    @impl true
    def handle_cast(:progress, done), do: {:noreply, done + 1}

    defp load(rows) do
      for row <- rows, row != nil do
        GenServer.call(@name, :progress, :infinity)
      end
    end
  end
end
