defmodule Room do
  def start_link do
    children = [
      {Registry, keys: :duplicate, name: Room.Members},
      Supervisor.child_spec({Room.Member, :ann}, id: :ann)
    ]

    Supervisor.start_link(children, strategy: :one_for_all)
  end
end

defmodule Room.Member do
  use GenServer

  def start_link(name), do: GenServer.start_link(__MODULE__, name, name: name)
  def say(member, text), do: GenServer.call(member, {:say, text})

  @impl true
  def init(name) do
    {:ok, _} = Registry.register(Room.Members, :lobby, name)
    {:ok, []}
  end

  @impl true
  def handle_call({:say, text}, _from, heard) do
    Registry.dispatch(Room.Members, :lobby, fn members ->
      for {pid, _name} <- members, do: GenServer.call(pid, {:hear, text})
    end)

    {:reply, :ok, heard}
  end

  def handle_call({:hear, text}, _from, heard), do: {:reply, :ok, [text | heard]}

  @impl true
  def handle_cast({:hear, text}, heard), do: {:noreply, [text | heard]}
end
